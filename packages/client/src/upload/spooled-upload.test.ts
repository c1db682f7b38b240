import { ChunkCipher, sourceOf } from "@polyseal/envelope";
import { concat, equalBytes, PolysealError } from "@polyseal/primitives";
import { useTransports } from "@polyseal/protocol";
import { expect, onTestFinished, test } from "vitest";
import { useSpool } from "../profile/spool.ts";
import { Journal } from "./journal.ts";
import { PIECE_SIZE as PIECE, SealedBlob } from "./sealed-blob.ts";
import { sendBlob } from "./tus.ts";

const IDENTITY = { owner: "ana@hospital.example", nonce: new Uint8Array(16), version: 1 };
const CONTENT = new Uint8Array(3 * PIECE + 5).fill(7);

/** Uploads four pieces. `carry` gives what arrives of a file, and the spool has room for `room` files in all. */
async function upload({ carry = (bytes) => bytes, room = 9 } = {}) {
  const [arrived, kinds, files] = [[], [], { made: 0, kept: 0, most: 0 }];
  onTestFinished(() => {
    useSpool(undefined);
    useTransports();
  });
  useSpool(async (parts) => {
    const taken = [];
    for await (const part of parts) {
      if (files.made === room) return undefined;
      taken.push(part);
    }
    files.made++;
    files.most = Math.max(files.most, ++files.kept);
    return { file: new Blob(taken), remove: async () => void files.kept-- };
  });
  useTransports({
    async others(_, { body }) {
      if (body) kinds.push(body instanceof Blob ? "file" : "memory");
      arrived.push(...(body instanceof Blob ? [carry(new Uint8Array(await body.arrayBuffer()))] : (body ?? [])));
      const offset = arrived.reduce((total, part) => total + part.length, 0);
      const headers = { "Tus-Resumable": "1.0.0", Location: `/${"a".repeat(40)}`, "Upload-Offset": `${offset}` };
      return { status: 204, header: (name) => headers[name], text: async () => "" };
    },
  });
  const journal = await Journal.open(undefined);
  const blob = new SealedBlob(sourceOf(CONTENT), await ChunkCipher.create(journal.state.fileKey, IDENTITY), journal);
  const withToken = (work) => work("token").catch(() => work("token"));
  await sendBlob({ url: "http://storage.example", withToken }, blob, journal, {});
  expect(equalBytes(concat(arrived), concat(await blob.slice(0, blob.layout.blobSize)))).toBe(true);
  expect(files.kept).toBe(0);
  return { kinds: kinds.join(" "), most: files.most };
}

test("every piece but the first goes from the spool, which holds two at most", async () => {
  expect(await upload()).toEqual({ kinds: "memory file file file", most: 2 });
});

test("once the spool is full, the rest goes from memory", async () => {
  expect((await upload({ room: 1 })).kinds).toBe("memory file memory memory");
});

test.each([
  ["nothing", () => new Uint8Array()],
  ["a part", (bytes) => bytes.subarray(0, 100)],
  [
    "an error",
    () => {
      throw new PolysealError("unreachable", "The file has gone.");
    },
  ],
])("after a file of which %s arrives, the rest goes from memory", async (_, carry) => {
  expect((await upload({ carry })).kinds).toBe("memory file memory memory memory");
});
