import { expect, test } from "vitest";
import { downloadOf } from "./saver.ts";

/** The test is the worker's end of the port. */
function download() {
  const port = { asked: [], postMessage: (message) => port.asked.push(message) };
  const reader = downloadOf({ name: "scan.bin" }, port).body.getReader();
  return { asked: port.asked, reader, send: (data) => port.onmessage({ data }) };
}

const settled = () => new Promise((resolve) => setTimeout(resolve));

test("a download keeps its lead after the browser has fallen behind, and asks no further ahead", async () => {
  const { asked, reader, send } = download();
  let sent = 0;
  for (let taken = 0; taken < 12; taken++) {
    for (await settled(); sent < asked.length; await settled()) send(Uint8Array.of(sent++));
    expect(sent - taken).toBe(4);
    expect((await reader.read()).value).toEqual(Uint8Array.of(taken));
  }
});

test("the end waits behind the pieces, and a failure does not", async () => {
  const [whole, broken] = [download(), download()];
  for (const message of [Uint8Array.of(1), Uint8Array.of(2), "end"]) whole.send(message);
  const reads = [await whole.reader.read(), await whole.reader.read(), await whole.reader.read()];
  expect(reads.map(({ value }) => value?.[0])).toEqual([1, 2, undefined]);
  for (const message of [Uint8Array.of(1), Uint8Array.of(2), "failed"]) broken.send(message);
  await expect(broken.reader.closed).rejects.toThrow("The download failed.");
});

test("a piece is freed only once the browser has read two more", async () => {
  const { reader, send } = download();
  const pieces = Array.from({ length: 6 }, () => new Uint8Array(2 ** 20));
  for (const piece of pieces) send(piece);
  for (let taken = 0; taken < 4; taken++) await reader.read();
  await settled();
  expect(pieces.map(({ length }) => length > 0)).toEqual([false, false, true, true, true, true]);
});
