import type { Bytes } from "./bytes.ts";

export const TAG_SIZE = 16;

/** AES-256-GCM. A nonce must never meet two different messages under one key. */
export interface Cipher {
  encrypt(nonce: Bytes, plaintext: Bytes): Promise<Bytes>;
  /** Undefined if the tag is wrong. */
  decrypt(nonce: Bytes, ciphertext: Bytes): Promise<Bytes | undefined>;
}

export async function cipher(rawKey: Bytes): Promise<Cipher> {
  const key = await crypto.subtle.importKey("raw", rawKey, "AES-GCM", false, ["encrypt", "decrypt"]);
  return {
    encrypt: async (iv, data) => new Uint8Array(await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, data)),
    decrypt: (iv, data) =>
      crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, data).then(
        (plaintext) => new Uint8Array(plaintext),
        () => undefined,
      ),
  };
}

const ZERO_NONCE = new Uint8Array(12);

/** For a key that encrypts this one message and no other. */
export async function encryptOnce(key: Bytes, plaintext: Bytes): Promise<Bytes> {
  return (await cipher(key)).encrypt(ZERO_NONCE, plaintext);
}

export async function decryptOnce(key: Bytes, ciphertext: Bytes): Promise<Bytes | undefined> {
  return (await cipher(key)).decrypt(ZERO_NONCE, ciphertext);
}
