import {
  type Bytes,
  conform,
  decode,
  decryptOnce,
  deriveKey,
  encode,
  encryptOnce,
  openMapSchema,
  PolysealError,
  quote,
  readUint,
  uint,
  utf8,
} from "@polyseal/primitives";
import * as z from "zod";

const MAX_NAME_BYTES = 1024;
/** Padding to a multiple of this hides most of a name's length. */
const PADDING_STEP = 128;

const fitsLimit = (name: string): boolean => utf8(name).length <= MAX_NAME_BYTES;

// Not strict: a later release may add entries, such as a thumbnail.
const metadataSchema = openMapSchema({
  name: z.string().min(1).refine(fitsLimit, "is past the limit of 1,024 bytes"),
  /** A media type, or empty. */
  type: z.string().regex(/^[ -~]{0,255}$/),
  /** Milliseconds since 1970. */
  modified: z.int().min(-8.64e15).max(8.64e15),
});

/** The sender chose all of it: a name may hold slashes, markup or terminal escapes. */
export type Metadata = z.infer<typeof metadataSchema>;

/** Fails with `limit-exceeded` or `bad-input`, before any work is done for the file. */
export function checkMetadata(metadata: Metadata): Metadata {
  if (!fitsLimit(metadata.name)) {
    throw new PolysealError(
      "limit-exceeded",
      `The name ${quote(metadata.name)} is longer than the limit of 1,024 bytes.`,
    );
  }
  const { name, type, modified } = metadata;
  return conform({ name, type, modified: Math.floor(modified) }, metadataSchema, "bad-input", "The file's description");
}

const keyOf = (fileKey: Bytes, salt: Bytes): Bytes => deriveKey(fileKey, "file/metadata", salt);
const paddedSize = (length: number): number => Math.ceil((2 + length) / PADDING_STEP) * PADDING_STEP;

export function encryptMetadata(fileKey: Bytes, salt: Bytes, metadata: Metadata): Promise<Bytes> {
  const encoded = encode(checkMetadata(metadata));
  const padded = new Uint8Array(paddedSize(encoded.length));
  padded.set(uint(encoded.length, 2));
  padded.set(encoded, 2);
  return encryptOnce(keyOf(fileKey, salt), padded);
}

export async function decryptMetadata(fileKey: Bytes, salt: Bytes, encrypted: Bytes): Promise<Metadata> {
  const padded = await decryptOnce(keyOf(fileKey, salt), encrypted);
  const length = padded ? readUint(padded.subarray(0, 2)) : 0;
  if (padded?.length !== paddedSize(length) || padded.subarray(2 + length).some((byte) => byte !== 0)) {
    throw new PolysealError("bad-metadata", "The file is damaged: its name cannot be read.");
  }
  return decode(padded.subarray(2, 2 + length), metadataSchema, "bad-metadata", "The file is damaged: its description");
}
