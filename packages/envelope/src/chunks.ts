import {
  type Bytes,
  type Cipher,
  cipher,
  deriveKey,
  digest,
  equalBytes,
  freeWorker,
  type Job,
  nextTurn,
  PolysealError,
  readyWorkers,
  startWorkers,
  uint,
  workersTakeChunks,
} from "@polyseal/primitives";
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

async function encryptChunk(aes: Cipher, block: Block): Promise<SealedChunk> {
  const bytes = await aes.encrypt(nonceOf(block), block.bytes);
  return { index: block.index, bytes, hash: await digest(bytes) };
}

/** What a worker does with a chunk. It gives nothing for one that is not the signed one, or does not decrypt. */
export const CHUNK_JOBS = {
  encrypt: async (key: Bytes, block: Block): Promise<SealedChunk> => encryptChunk(await cipher(key), block),
  async checkAndDecrypt(key: Bytes, block: Block, signedHash: Bytes): Promise<{ bytes: Bytes } | undefined> {
    if (!equalBytes(await digest(block.bytes), signedHash)) return undefined;
    const bytes = await (await cipher(key)).decrypt(nonceOf(block), block.bytes);
    return bytes && { bytes };
  },
};

/** A shorter file is done before a worker has started. */
const CHUNKS_TO_START_WORKERS = 8;

type Jobs = typeof CHUNK_JOBS;

/** Gives a copy of the block to a free worker. The original stays, in case there is none or it fails. */
async function elsewhere<Name extends keyof Jobs>(
  block: Block,
  jobFor: (copy: Block) => Job<Jobs, Name>,
): Promise<Awaited<ReturnType<Jobs[Name]>> | undefined> {
  if (!workersTakeChunks() || block.isLast) return undefined;
  if (block.index >= CHUNKS_TO_START_WORKERS && readyWorkers() === 0) {
    startWorkers();
    // Chromium's WebCrypto never leaves the thread, so with content in memory nothing else would let a worker report.
    await nextTurn();
  }
  const worker = freeWorker();
  if (!worker) return undefined;
  const bytes = new Uint8Array(block.bytes);
  return worker.run(jobFor({ ...block, bytes }), [bytes.buffer]);
}

export class ChunkCipher {
  readonly #key: Bytes;
  readonly #cipher: Cipher;

  private constructor(key: Bytes, aes: Cipher) {
    this.#key = key;
    this.#cipher = aes;
  }

  static async create(fileKey: Bytes, identity: Identity): Promise<ChunkCipher> {
    const key = chunkKeyOf(fileKey, identity);
    return new ChunkCipher(key, await cipher(key));
  }

  /** The nonce is fixed by the position. Two different results for one position must never both leave the device. */
  async encrypt(block: Block): Promise<SealedChunk> {
    const sealed = await elsewhere(block, (copy) => ({ name: "encrypt", args: [this.#key, copy] }));
    return sealed ?? encryptChunk(this.#cipher, block);
  }

  async decrypt(block: Block): Promise<Bytes> {
    const content = await this.#cipher.decrypt(nonceOf(block), block.bytes);
    if (content) return content;
    throw misplacedChunk(block.index);
  }

  /** The content, if a worker is free and finds the chunk to be the signed one. Otherwise the caller must check it. */
  async openElsewhere(block: Block, signedHash: Bytes): Promise<Bytes | undefined> {
    const opened = await elsewhere(block, (copy) => ({
      name: "checkAndDecrypt",
      args: [this.#key, copy, new Uint8Array(signedHash)],
    }));
    return opened?.bytes;
  }
}
