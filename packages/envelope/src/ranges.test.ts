import { Capsules } from "@polyseal/abe";
import { generateKeyPair, randomBytes } from "@polyseal/primitives";
import { CHUNK_SIZE } from "@polyseal/protocol";
import { expect, test } from "vitest";
import { contentSource, generateFileKey, readRange, readSealedFile, sealFile, sourceOf } from "./index.ts";

const content = Uint8Array.from({ length: 2.5 * CHUNK_SIZE }, (_, i) => i % 251);
const fileKey = generateFileKey();
const identity = { owner: null, nonce: randomBytes(16), parent: null, version: 1, revision: 1 };
const stream = await sealFile(
  sourceOf(content).read(0, content.length),
  {
    ...identity,
    access: null,
    firstSealed: { time: 1, serials: [] },
    fileKey,
    metadata: { name: "a", type: "", modified: 1 },
  },
  {
    signingKey: await generateKeyPair("Ed25519"),
    certificate: null,
    personalKey: (await generateKeyPair("X25519")).publicBytes,
    capsules: new Capsules(),
  },
);
const sealed = new Uint8Array(await new Response(stream).arrayBuffer());
const sourceFrom = async (bytes) => contentSource(await readSealedFile(sourceOf(bytes)), fileKey);

test("any range of the content can be read", async () => {
  const source = await sourceFrom(sealed);
  const edges = [0, 1, CHUNK_SIZE - 1, CHUNK_SIZE, 2 * CHUNK_SIZE + 1, content.length];
  for (const [i, start] of edges.entries()) {
    for (const end of edges.slice(i))
      expect(Buffer.from(await readRange(source, start, end)).equals(content.subarray(start, end))).toBe(true);
  }
});

test("a changed chunk fails the ranges that touch it, so re-encrypting never signs what the sender did not", async () => {
  const changed = sealed.slice();
  changed[1.5 * CHUNK_SIZE] ^= 1;
  const source = await sourceFrom(changed);
  expect(await readRange(source, 0, 2)).toEqual(content.subarray(0, 2));
  await expect(readRange(source, 0, CHUNK_SIZE + 1)).rejects.toThrow("not what the sender signed");
});
