import { ChunkCipher, sourceOf } from "@polyseal/envelope";
import { concat } from "@polyseal/primitives";
import { CHUNK_SIZE, SEALED_CHUNK_SIZE } from "@polyseal/protocol";
import { expect, test } from "vitest";
import { Journal } from "./journal.ts";
import { SealedBlob } from "./sealed-blob.ts";

const IDENTITY = { owner: "ana@hospital.example", nonce: new Uint8Array(16), version: 1 };
const CONTENT = new Uint8Array(20 * CHUNK_SIZE + 5).fill(7);

async function blobOf(source) {
  const journal = await Journal.open(undefined);
  return { journal, blob: new SealedBlob(source, await ChunkCipher.create(journal.state.fileKey, IDENTITY), journal) };
}

test("a long range comes a few chunks at a time, each once the journal has its hash", async () => {
  const { blob, journal } = await blobOf(sourceOf(CONTENT));
  const recorded = [];
  for await (const _ of blob.parts(0, blob.layout.hashesAt)) recorded.push(journal.hashes.length);
  expect(recorded).toEqual([...Array(8).fill(8), ...Array(8).fill(16), ...Array(5).fill(21)]);
});

test("any range is that part of the whole", async () => {
  const { blob } = await blobOf(sourceOf(CONTENT));
  const { hashesAt, blobSize } = blob.layout;
  const whole = concat(await blob.slice(0, blobSize));
  const edges = [0, 9, 8 * SEALED_CHUNK_SIZE, 17 * SEALED_CHUNK_SIZE + 1, hashesAt, hashesAt + 3, blobSize];
  for (const start of edges)
    for (const end of edges.filter((edge) => edge > start))
      expect(Buffer.compare(concat(await blob.slice(start, end)), whole.subarray(start, end))).toBe(0);
});

test.each([0, 8 * CHUNK_SIZE - 1, 8 * CHUNK_SIZE, 13 * CHUNK_SIZE + 1, CONTENT.length - 1])(
  "a file that has shrunk to %i bytes fails, and no short chunk is recorded",
  async (size) => {
    const [{ blob, journal }, whole] = [
      await blobOf({ ...sourceOf(CONTENT.subarray(0, size)), size: CONTENT.length }),
      sourceOf(CONTENT),
    ];
    await expect(blob.slice(0, blob.layout.blobSize)).rejects.toMatchObject({ code: "source-changed" });
    const again = new SealedBlob(whole, await ChunkCipher.create(journal.state.fileKey, IDENTITY), journal);
    expect(await again.hashes()).toHaveLength(21 * 32);
  },
);
