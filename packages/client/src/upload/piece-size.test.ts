import { recycle } from "@polyseal/primitives";
import { useTransports } from "@polyseal/protocol";
import { expect, onTestFinished, test, vi } from "vitest";
import { pieceSizeFor } from "./piece-size.ts";
import { PIECE_SIZE as PIECE } from "./sealed-blob.ts";
import { sendBlob } from "./tus.ts";

test.each([
  ["loopback", 100, 3, 500_000, 1, 4],
  ["a near link of 100 Mbit/s", 100, 3, 11_000, 1, 1],
  ["200 Mbit/s at 50 ms", 100, 50, 22_000, 4, 4],
  ["100 Mbit/s at 50 ms", 100, 50, 11_000, 2, 2],
  ["a slightly faster link at 50 ms", 100, 50, 11_500, 3, 3],
  ["8 Mbit/s at 250 ms", 100, 250, 1000, 1, 1],
  ["8 Mbit/s at 300 ms", 100, 300, 1000, 2, 2],
  ["a link that is very fast and very distant", 100, 300, Number.POSITIVE_INFINITY, 4, 4],
  ["a resumed upload that has sent nothing yet", 100, 50, 0, 1, 1],
  ["a short upload", 8, 50, 22_000, 1, 1],
])("the size of a piece for %s, in memory and spooled", (_, pieces, roundTrip, rate, ...multiples) => {
  const sizes = [false, true].map((isSpooled) => pieceSizeFor(pieces * PIECE, { roundTrip, rate }, isSpooled));
  expect(sizes).toEqual(multiples.map((multiple) => multiple * PIECE));
});

test("an upload's pieces grow on a link of 200 Mbit/s and 50 ms, whose transport frees what it has sent", async () => {
  const [sizes, clock] = [[], { now: 0, offset: 0 }];
  const now = vi.spyOn(performance, "now").mockImplementation(() => clock.now);
  onTestFinished(() => {
    now.mockRestore();
    useTransports();
  });
  useTransports({
    async others(_, { body: [part] = [] }) {
      const length = part?.length ?? 0;
      if (part) sizes.push(length / PIECE);
      if (part) recycle(part);
      Object.assign(clock, { now: clock.now + 50 + length / 25_000, offset: clock.offset + length });
      const headers = { "Tus-Resumable": "1.0.0", Location: `/${"a".repeat(40)}`, "Upload-Offset": `${clock.offset}` };
      return { status: 204, header: (name) => headers[name], text: async () => "" };
    },
  });
  const blob = { layout: { blobSize: 15 * PIECE }, slice: async (start, end) => [new Uint8Array(end - start)] };
  const journal = { state: {}, save: async (change) => Object.assign(journal.state, change) };
  await sendBlob({ url: "http://storage.example", withToken: (work) => work("token") }, blob, journal, {});
  expect(sizes).toEqual([1, 1, 4, 4, 4, 1]);
});
