import { cipher, digest, randomBytes } from "@polyseal/primitives";

export interface BareWork {
  mib: number;
  /** Of one call. */
  kib: number;
}

/** AES-GCM then SHA-256, and nothing else: the least that sealing asks of WebCrypto. */
export async function encryptAndHash({ mib, kib }: BareWork): Promise<void> {
  const [aes, chunk] = [await cipher(randomBytes(32)), new Uint8Array(1024 * kib).fill(1)];
  for (let done = 0; done < 1024 * mib; done += kib) await digest(await aes.encrypt(randomBytes(12), chunk));
}
