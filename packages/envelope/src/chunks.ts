import { type Bytes, type Cipher, cipher, deriveKey, digest, PolysealError, uint } from "@polyseal/primitives";
import { type HeaderFields, itemIdOf } from "@polyseal/protocol";
import type { Block } from "./streams.ts";

/** All of a header that the chunks depend on. A new revision leaves it alone, and so keeps the blob. */
export type Identity = Pick<HeaderFields, "owner" | "nonce" | "version">;

export interface SealedChunk {
  index: number;
  bytes: Bytes;
  hash: Bytes;
}

export const chunkKeyOf = (fileKey: Bytes, identity: Identity): Bytes =>
  deriveKey(fileKey, "file/chunks", itemIdOf("file", identity), identity.version);

export const misplacedChunk = (index: number): PolysealError =>
  new PolysealError("bad-chunk", `The file is damaged: part ${index + 1} was not made for this file and place.`);

export function nonceOf({ index, isLast }: Omit<Block, "bytes">): Bytes {
  const nonce = new Uint8Array(12);
  nonce.set(uint(index, 8), 3);
  nonce[11] = isLast ? 1 : 0;
  return nonce;
}

export class ChunkCipher {
  readonly #cipher: Cipher;

  private constructor(aes: Cipher) {
    this.#cipher = aes;
  }

  static async create(fileKey: Bytes, identity: Identity): Promise<ChunkCipher> {
    return new ChunkCipher(await cipher(chunkKeyOf(fileKey, identity)));
  }

  /** The nonce is fixed by the position. Two different results for one position must never both leave the device. */
  async encrypt(block: Block): Promise<SealedChunk> {
    const bytes = await this.#cipher.encrypt(nonceOf(block), block.bytes);
    return { index: block.index, bytes, hash: await digest(bytes) };
  }

  async decrypt(block: Block): Promise<Bytes> {
    const content = await this.#cipher.decrypt(nonceOf(block), block.bytes);
    if (content) return content;
    throw misplacedChunk(block.index);
  }
}
