// Faults in the signature, the length and the chunks.

import { concat, digest, fromHex, Statement, uint, utf8 } from "@polyseal/primitives";
import { CHUNK_SIZE, signSeal } from "@polyseal/protocol";
import * as z from "zod";
import { compressibleContent, encryptChunks, flip, forge } from "../forge.fixture.ts";
import { bad, HELLO, onTheWay, other, plan, sender } from "./cast.fixture.ts";

const ED25519_ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;

function withOrderAdded(seal) {
  const s = seal.slice(-32).reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n) + ED25519_ORDER;
  return concat([seal.subarray(0, -32), fromHex(s.toString(16).padStart(64, "0")).reverse()]);
}

async function addSignatureVectors() {
  const using = plan();
  const signature = (name, about, hooks) => bad("bad-signature", `signature-${name}`, about, hooks, { using });
  const signedAs = (type, version) => ({
    async seal(seal, { header }) {
      const content = { header: await digest(header), length: HELLO.length, hashes: seal.slice(8, 40) };
      return concat([
        seal.subarray(0, 40),
        await new Statement(type, version, z.unknown()).signDetached(content, sender.signingKey),
      ]);
    },
  });
  await signature("bit", "one bit of the signature is wrong", { seal: (seal) => flip(seal, 50) });
  await signature("zero", "the signature is all zeros", { seal: (seal) => seal.fill(0, 40) });
  await signature("second-encoding", "the group's order was added to the signature's S", { seal: withOrderAdded });
  await signature("other-key", "signed by another key than the header's", {
    seal: (_, { header, list }) => signSeal(header, HELLO.length, list, other.signingKey),
  });
  await signature("other-type", "signed as a statement of another type", signedAs("folder", 1));
  await signature("other-version", "signed as a statement of another version", signedAs("file", 2));
  await signature("digest-changed", "one bit of the seal's digest changed on the way", {
    seal: (seal) => flip(seal, 10),
  });
  await signature(
    "header-changed",
    "one bit of the salt changed on the way",
    onTheWay(({ header }) => ({ header: flip(header, 25) })),
  );
  await signature(
    "mac-changed",
    "one bit of the MAC changed on the way",
    onTheWay(({ header }) => ({ header: flip(header, -1) })),
  );
  await signature(
    "other-content",
    "a reader encrypted other content under the same file key, and made the hashes fit",
    onTheWay(async ({ seal }) => {
      const chunks = await encryptChunks(using, utf8("Jello.\n"));
      const hashes = await digest(chunks[0]);
      return { chunks, hashes, seal: concat([seal.subarray(0, 8), await digest(hashes), seal.subarray(40)]) };
    }),
  );
}

async function addLengthVectors() {
  const file = await forge(plan(), sender);
  const cuts = {
    magic: 5,
    prefix: 12,
    fields: 500,
    mac: -170,
    chunk: -145,
    hashes: -120,
    "start-of-seal": -104,
    seal: -1,
  };
  for (const [name, end] of Object.entries(cuts))
    await bad("bad-length", `cut-at-${name}`, `cut short at the ${name.replaceAll("-", " ")}`, file.slice(0, end));
  await bad("bad-length", "added-at-end", "a line feed was added at the end", concat([file, utf8("\n")]));
  await bad(
    "bad-length",
    "added-in-chunk",
    "a byte was added inside the chunk",
    concat([file.subarray(0, -150), Uint8Array.of(0), file.subarray(-150)]),
  );
  await bad("bad-length", "added-second-file", "the file stands twice in a row", concat([file, file]));
  const stating = (length) => ({ seal: (_, { header, list }) => signSeal(header, length, list, sender.signingKey) });
  await bad(
    "bad-length",
    "length-one-more",
    "the sender signed one byte more than there is",
    stating(HELLO.length + 1),
  );
  await bad("bad-length", "length-past-limit", "the sender signed a length of 1 TiB and a byte", stating(2 ** 40 + 1));
  await bad("bad-length", "length-largest", "the length is 2^64 - 1", { seal: (seal) => seal.fill(0xff, 0, 8) });
}

async function addChunkVectors() {
  const using = plan();
  const content = await compressibleContent(using, 2 * CHUNK_SIZE + 5);
  const three = (code, name, about, hooks) => bad(code, `chunk-${name}`, about, hooks, { using, content });
  const one = (name, about, hooks) => bad("bad-chunk", `chunk-${name}`, about, hooks, { using });
  const reordered = (...order) => onTheWay(({ chunks }) => ({ chunks: order.map((i) => chunks[i]) }));
  const encrypted = (changes) => encryptChunks({ ...using, ...changes }, HELLO);

  await three("bad-length", "dropped", "the second of three chunks is missing", reordered(0, 2));
  await three("bad-length", "doubled", "the first of three chunks stands twice", reordered(0, 0, 1, 2));
  await three("bad-chunk", "swapped", "the first two chunks have changed places", reordered(1, 0, 2));
  await three("bad-chunk", "repeated-in-place", "the first chunk stands in place of the second", reordered(0, 0, 2));
  await three(
    "bad-chunk",
    "last-bit",
    "one bit of the last of three chunks is wrong",
    onTheWay(({ chunks }) => ({ chunks: chunks.with(2, flip(chunks[2], 0)) })),
  );
  await three("bad-chunk", "swapped-and-signed", "the sender signed two chunks in each other's place", {
    chunks: ([a, b, c]) => [b, a, c],
  });
  await three(
    "bad-signature",
    "last-dropped-with-its-hash",
    "the last chunk and its hash are missing, and the length was made to fit",
    onTheWay(({ chunks, hashes, seal }) => ({
      chunks: chunks.slice(0, 2),
      hashes: hashes.subarray(0, 64),
      seal: concat([uint(2 * CHUNK_SIZE, 8), seal.subarray(8)]),
    })),
  );
  await bad(
    "bad-chunk",
    "chunk-end-not-last",
    "the sender signed a last chunk that is not marked as last",
    { chunks: () => encryptChunks(using, HELLO, (block) => ({ ...block, isLast: false })) },
    { using },
  );
  await one(
    "bit",
    "one bit of the chunk is wrong",
    onTheWay(({ chunks }) => ({ chunks: [flip(chunks[0], 0)] })),
  );
  await one("tag-signed", "the sender signed a chunk with a wrong tag", { chunks: ([chunk]) => [flip(chunk, -1)] });
  await one(
    "hash-bit",
    "one bit of the list of hashes is wrong",
    onTheWay(({ hashes }) => ({ hashes: flip(hashes, 0) })),
  );
  await one("hash-signed", "the sender signed a wrong hash", { hashes: (hashes) => flip(hashes, 0) });
  await one(
    "other-content",
    "a reader encrypted other content under the same file key",
    onTheWay(async () => ({ chunks: await encryptChunks(using, utf8("Jello.\n")) })),
  );
  await one(
    "other-content-and-hash",
    "the same, with a hash to fit",
    onTheWay(async () => {
      const chunks = await encryptChunks(using, utf8("Jello.\n"));
      return { chunks, hashes: await digest(chunks[0]) };
    }),
  );
  await one(
    "of-another-file",
    "the chunk was taken from another file",
    onTheWay(async () => ({ chunks: await encrypted(plan()) })),
  );
  await one("of-another-id-signed", "the sender signed a chunk made under the same key for another file id", {
    chunks: () => encrypted({ nonce: flip(using.nonce, 0) }),
  });
  await one("of-another-version-signed", "the sender signed a chunk made under the same key for another version", {
    chunks: () => encrypted({ version: 2 }),
  });
}

export async function addContentVectors() {
  await addSignatureVectors();
  await addLengthVectors();
  await addChunkVectors();
}
