// This is what `#platform` is in a browser.

import { sha256 } from "@noble/hashes/sha2.js";
import type { Bytes } from "../bytes.ts";
import type { Cipher, Digester } from "./types.ts";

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

export const digest = async (data: Bytes): Promise<Bytes> =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", data));

/** WebCrypto cannot hash in pieces. */
export const digester = (): Digester => sha256.create();

/** A shorter buffer is not worth a channel. */
const WORTH_FREEING = 64 * 1024;

/** Chromium frees a buffer at once if it is sent to a port that has just closed, and not if `transfer` detaches it. */
export function recycle(bytes: Uint8Array): void {
  if (bytes.length < WORTH_FREEING || bytes.length !== bytes.buffer.byteLength) return;
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(undefined, [bytes.buffer as ArrayBuffer]);
  port1.close();
}
