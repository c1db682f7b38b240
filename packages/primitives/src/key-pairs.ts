import { type Bytes, concat, fromBase64Url, fromHex } from "./bytes.ts";
import { present } from "./errors.ts";

type Algorithm = "Ed25519" | "X25519";

/** A WebCrypto key pair, with its public half as the 32 bytes that formats carry. */
export interface KeyPair<A extends Algorithm> extends CryptoKeyPair {
  algorithm: A;
  publicBytes: Bytes;
}

export type SigningKey = KeyPair<"Ed25519">;
export type ReceivingKey = KeyPair<"X25519">;

// WebCrypto takes a raw private key only inside PKCS #8 (RFC 8410, section 7), which for these is a fixed prefix.
const FORMS = {
  Ed25519: { pkcs8: "302e020100300506032b657004220420", secret: ["sign"], public: ["verify"] },
  X25519: { pkcs8: "302e020100300506032b656e04220420", secret: ["deriveBits"], public: [] },
} as const;

/** A pair whose private half no script can read out. */
export async function generateKeyPair<A extends Algorithm>(algorithm: A): Promise<KeyPair<A>> {
  const form = FORMS[algorithm];
  const pair = (await crypto.subtle.generateKey(algorithm, false, [...form.secret, ...form.public])) as CryptoKeyPair;
  const publicBytes = new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey));
  return { algorithm, privateKey: pair.privateKey, publicKey: pair.publicKey, publicBytes };
}

/** The pair whose private key is these 32 bytes. */
export async function importKeyPair<A extends Algorithm>(algorithm: A, secret: Bytes): Promise<KeyPair<A>> {
  const form = FORMS[algorithm];
  const pkcs8 = concat([fromHex(form.pkcs8), secret]);
  const privateKey = await crypto.subtle.importKey("pkcs8", pkcs8, algorithm, true, form.secret);
  const publicBytes = present(fromBase64Url(present((await crypto.subtle.exportKey("jwk", privateKey)).x)));
  const publicKey = await crypto.subtle.importKey("raw", publicBytes, algorithm, true, form.public);
  return { algorithm, privateKey, publicKey, publicBytes };
}
