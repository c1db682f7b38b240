import { policySchema } from "@polyseal/policy";
import {
  type Bytes,
  bytesSchema,
  concat,
  digest,
  equalBytes,
  PolysealError,
  readUint,
  SIGNATURE_SIZE,
  type SigningKey,
  Statement,
  TAG_SIZE,
  uint,
} from "@polyseal/primitives";
import * as z from "zod";
import type { Header } from "./header.ts";

export const CHUNK_SIZE = 1024 * 1024;
export const SEALED_CHUNK_SIZE = CHUNK_SIZE + TAG_SIZE;
export const HASH_SIZE = 32;
export const SEAL_SIZE = 8 + HASH_SIZE + SIGNATURE_SIZE;
export const MAX_FILE_SIZE = 2 ** 40;
export const MAX_FOLDER_DEPTH = 64;

/** The blob is a file's encrypted chunks, then their hashes. Its shape follows from the content's length alone. */
export interface Layout {
  chunks: number;
  /** Where the hashes start. */
  hashesAt: number;
  blobSize: number;
}

/** Empty content is one empty chunk. Other content never ends in one. */
export function layoutOf(length: number): Layout {
  const chunks = Math.max(1, Math.ceil(length / CHUNK_SIZE));
  const hashesAt = length + chunks * TAG_SIZE;
  return { chunks, hashesAt, blobSize: hashesAt + chunks * HASH_SIZE };
}

export interface Seal {
  bytes: Bytes;
  /** Of the content. */
  length: number;
  /** SHA-256 of the chunks' hashes. */
  hashes: Bytes;
}

const digestSchema = bytesSchema(HASH_SIZE);
const sealStatement = new Statement(
  "file",
  1,
  z.strictObject({ header: digestSchema, length: z.int(), hashes: digestSchema }),
);

/** The seal of the same blob under another header. */
export async function resignSeal(
  header: Bytes,
  { length, hashes }: Omit<Seal, "bytes">,
  key: SigningKey,
): Promise<Bytes> {
  const content = { header: await digest(header), length, hashes };
  return concat([uint(length, 8), hashes, await sealStatement.signDetached(content, key)]);
}

export async function signSeal(header: Bytes, length: number, chunkHashes: Bytes, key: SigningKey): Promise<Bytes> {
  return resignSeal(header, { length, hashes: await digest(chunkHashes) }, key);
}

/** The content's length as a seal states it, before anyone has vouched for it. Fails with `bad-length`. */
export function statedLength(seal: Bytes): number {
  const length = readUint(seal.subarray(0, 8));
  if (seal.length === SEAL_SIZE && length <= MAX_FILE_SIZE) return length;
  throw new PolysealError("bad-length", "The file is damaged: it is cut short, added to, or past the limit of 1 TiB.");
}

/** The digest that a seal states for its blob's hashes. It tells one encryption of a file from another. */
export const hashesIn = (seal: Bytes): Bytes => seal.slice(8, 8 + HASH_SIZE);

function badSignature(): PolysealError {
  return new PolysealError("bad-signature", "The file is damaged or forged: the sender's signature does not fit it.");
}

/** Checks that the header's sender signed this header, length and hashes. Fails with `bad-signature`. */
export async function verifySeal(header: Header, bytes: Bytes): Promise<Seal> {
  const content = {
    header: await digest(header.bytes),
    length: statedLength(bytes),
    hashes: hashesIn(bytes),
  };
  if (!(await sealStatement.isSigned(content, bytes.slice(-SIGNATURE_SIZE), header.sender.key))) throw badSignature();
  return { bytes, length: content.length, hashes: content.hashes };
}

const contributorsSchema = z.strictObject({ policy: policySchema.nullable(), ownerKey: bytesSchema(32) });
/**
 * Who may add files to a folder beside its owner, and the personal key that they must wrap them to. Without a policy
 * nobody may, and the folder keeps what others added earlier.
 */
export type Contributors = z.infer<typeof contributorsSchema>;

/** What a folder has in place of a seal. Its header holds its name and its default policy. */
export const folderStatement = new Statement(
  "folder",
  1,
  z.strictObject({ header: digestSchema, contributors: contributorsSchema.nullable() }),
  "bad-signature",
);

export async function verifyFolder(header: Header, signed: Bytes): Promise<Contributors | null> {
  const content = await folderStatement.verify(signed, header.sender.key);
  if (!equalBytes(content.header, await digest(header.bytes))) throw badSignature();
  return content.contributors;
}
