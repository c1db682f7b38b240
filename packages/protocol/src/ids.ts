import { authorityNameSchema, type Bytes, globalIdSchema, hash, toHex } from "@polyseal/primitives";
import * as z from "zod";

/** Names a file, a folder or a device: 20 bytes of a hash, in hexadecimal, so that it never looks like a flag. */
export const idSchema = z.string().regex(/^[0-9a-f]{40}$/, "expected 40 hexadecimal digits");
export const fingerprintSchema = z.string().regex(/^[0-9a-f]{64}$/, "expected 64 hexadecimal digits");
/** Milliseconds since 1970, within what a `Date` can hold. */
export const timeSchema = z.int().min(0).max(8.64e15);

export const accountSchema = z.strictObject({ id: globalIdSchema, home: authorityNameSchema });
/** Who owns things in storage. The same ID under another home authority is another account. */
export type Account = z.infer<typeof accountSchema>;

export type ItemKind = "file" | "folder";

export const shortHash = (purpose: string, ...fields: (Bytes | string)[]): string =>
  toHex(hash(purpose, ...fields).subarray(0, 20));

export const fingerprintOf = (signingKey: Bytes): string => toHex(hash("fingerprint", signingKey));
export const deviceIdOf = (signingKey: Bytes): string => shortHash("device-id", signingKey);

/** A file sealed for passing by hand has no owner. */
export function itemIdOf(kind: ItemKind, { owner, nonce }: { owner: Account | null; nonce: Bytes }): string {
  return shortHash(`${kind}-id`, owner?.id ?? "", owner?.home ?? "", nonce);
}

/**
 * The nonce of an upload to a file request. It has no certificate, so its key must decide its id: otherwise anyone could
 * write one under the id of a file that the owner signed.
 */
export const requestNonceOf = (senderKey: Bytes): Bytes => hash("request/nonce", senderKey).slice(0, 16);

export function sameAccount(a: Account | null, b: Account | null): boolean {
  return a !== null && a.id === b?.id && a.home === b.home;
}
