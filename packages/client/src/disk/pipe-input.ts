// This thread empties the pipe while a second encrypts, hashes and writes the chunks. It takes those that the second has no time for.

import { checkFileSize, inOrder, type SealingPair } from "@polyseal/envelope";
import { type Bytes, concat, recycle } from "@polyseal/primitives";
import { CHUNK_SIZE } from "@polyseal/protocol";
import { ChunkThread, LARGE_FILE } from "./chunk-thread.ts";
import { type Chunk, writeAll, writeChunk } from "./chunks.ts";
import type { FilePairOptions } from "./file-pair.ts";
import { retainFreedMemory } from "./memory.ts";

/** Cuts the pieces into chunks in memory that threads share, and frees them. A chunk takes a buffer from `free` if there is one. */
async function* chunksOf(pieces: AsyncIterable<Bytes>, free: ArrayBufferLike[]): AsyncGenerator<Chunk> {
  const take = (): Uint8Array => new Uint8Array(free.pop() ?? new SharedArrayBuffer(CHUNK_SIZE));
  let [index, content, filled] = [0, take(), 0];
  for await (const piece of pieces) {
    for (let at = 0; at < piece.length; ) {
      if (filled === CHUNK_SIZE) {
        yield { index: index++, isLast: false, content };
        [content, filled] = [take(), 0];
      }
      const part = piece.subarray(at, at + CHUNK_SIZE - filled);
      content.set(part, filled);
      [filled, at] = [filled + part.length, at + part.length];
    }
    recycle(piece);
  }
  yield { index, isLast: true, content: content.subarray(0, filled) };
}

/** Lends `work` a pipe and a file for one call of `sealInPlace`. The pipe's pieces are given away. After a failure, discard the output. */
export async function withPipeInput<T>(
  pipe: AsyncIterable<Bytes>,
  { output, worker }: Pick<FilePairOptions, "output" | "worker">,
  work: (files: SealingPair) => Promise<T>,
): Promise<T> {
  const [input, free] = [{ size: 0 }, [] as ArrayBufferLike[]];
  let helper: ChunkThread | undefined;
  const encrypt: SealingPair["encrypt"] = async (plan) => {
    const [file, hashes] = [{ ...plan, output }, [] as Bytes[]];
    retainFreedMemory();
    const write = async (chunk: Chunk): Promise<Bytes> => {
      input.size += chunk.content.length;
      checkFileSize(input.size);
      if (chunk.index === LARGE_FILE / CHUNK_SIZE) helper = ChunkThread.start(worker);
      const hash = (await helper?.offer("writeChunk", file, chunk)) ?? writeChunk(file, chunk);
      free.push(chunk.content.buffer);
      return hash;
    };
    for await (const hash of inOrder(chunksOf(pipe, free), write)) hashes.push(hash);
    return concat(hashes);
  };
  try {
    return await work({ input, write: (bytes, at) => writeAll(output, bytes, at), encrypt });
  } finally {
    await helper?.stop();
  }
}
