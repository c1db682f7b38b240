import type { Capsules, KeyHolder } from "@polyseal/abe";
import {
  type Bytes,
  concat,
  deriveKey,
  equalBytes,
  mac,
  PolysealError,
  type ReceivingKey,
  randomBytes,
  type SigningKey,
} from "@polyseal/primitives";
import { encodeHeader, type Header, type HeaderFields } from "@polyseal/protocol";
import { decryptMetadata, encryptMetadata, type Metadata } from "./metadata.ts";
import { FILE_KEY_SIZE, unwrapAsOwner, unwrapByPolicy, wrapToOwner, wrapToPolicy } from "./stanzas.ts";

/** The device that seals. */
export interface Writer {
  signingKey: SigningKey;
  certificate: Bytes | null;
  /** The public half. */
  personalKey: Bytes;
  capsules: Capsules;
}

/** The device that opens. */
export interface Reader {
  /** Null if the device is not enrolled. */
  holder: KeyHolder | null;
  personalKeys: readonly ReceivingKey[];
  capsules: Capsules;
}

/** A header's contents before they are locked. */
export interface Draft extends Omit<HeaderFields, "salt" | "stanzas" | "sender" | "metadata"> {
  fileKey: Bytes;
  metadata: Metadata;
  /** Another's personal key to wrap it to: the owner's of the folder that it is added to. */
  alsoFor?: Bytes;
}

export interface Unlocked {
  fileKey: Bytes;
  metadata: Metadata;
  by: "owner" | "policy";
}

export const generateFileKey = (): Bytes => randomBytes(FILE_KEY_SIZE);

export function headerMac(fileKey: Bytes, salt: Bytes, covered: Bytes): Bytes {
  return mac(deriveKey(fileKey, "file/header", salt), covered);
}

/** Writes a header. Each call draws a fresh salt, so the same file key can be locked again in a new revision. */
export async function lock(draft: Draft, writer: Writer): Promise<Bytes> {
  const { fileKey, owner, nonce, parent, version, revision, access, firstSealed } = draft;
  const salt = randomBytes(32);
  const metadata = await encryptMetadata(fileKey, salt, draft.metadata);
  const stanzas = [
    ...(access ? [await wrapToPolicy(fileKey, salt, access, writer.capsules)] : []),
    await wrapToOwner(fileKey, salt, writer.personalKey),
    ...(draft.alsoFor ? [await wrapToOwner(fileKey, salt, draft.alsoFor)] : []),
  ];
  const sender = { key: writer.signingKey.publicBytes, certificate: writer.certificate };
  const covered = encodeHeader({
    owner,
    nonce,
    parent,
    version,
    revision,
    salt,
    access,
    firstSealed,
    stanzas,
    sender,
    metadata,
  });
  return concat([covered, headerMac(fileKey, salt, covered)]);
}

/** Undefined if the reader has no keys that fit. Fails with a code of the damaged kind if they fit and do not work. */
export async function unlock(header: Header, reader: Reader): Promise<Unlocked | undefined> {
  const own = await unwrapAsOwner(header, reader.personalKeys);
  const fileKey = own ?? (reader.holder && (await unwrapByPolicy(header, reader.holder, reader.capsules)));
  if (!fileKey) return undefined;
  // The MAC commits to one file key for every stanza. It covers the sender's key, so only a reader can sign anew.
  if (!equalBytes(headerMac(fileKey, header.salt, header.covered), header.mac)) {
    throw new PolysealError(
      "bad-header-mac",
      "The file is forged: its header was changed by someone who cannot open it.",
    );
  }
  return {
    fileKey,
    metadata: await decryptMetadata(fileKey, header.salt, header.metadata),
    by: own ? "owner" : "policy",
  };
}
