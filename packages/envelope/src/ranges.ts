import { type Bytes, PolysealError } from "@polyseal/primitives";
import { CHUNK_SIZE, layoutOf, SEALED_CHUNK_SIZE } from "@polyseal/protocol";
import { ChunkCipher } from "./chunks.ts";
import { checkChunk, type SealedFile, signedHashes } from "./read.ts";
import { blocksOf, inOrder, type Source } from "./streams.ts";

/** The content, to be read from any place. Each chunk is checked against the sender's signature before it is used. */
export function contentSource(file: SealedFile, fileKey: Bytes): Source {
  const { chunks, hashesAt } = layoutOf(file.seal.length);
  let hashes: Bytes | undefined;
  return {
    size: file.seal.length,
    async *read(start, end) {
      if (start >= end) return;
      hashes ??= await signedHashes(file);
      const signed = hashes;
      const cipher = await ChunkCipher.create(fileKey, file.header);
      const [first, stop] = [Math.floor(start / CHUNK_SIZE), Math.ceil(end / CHUNK_SIZE)];
      const sealed = file.blob.read(first * SEALED_CHUNK_SIZE, Math.min(stop * SEALED_CHUNK_SIZE, hashesAt));
      yield* inOrder(blocksOf(sealed, SEALED_CHUNK_SIZE), async ({ index: offset, bytes, isLast }) => {
        const index = first + offset;
        if (isLast !== (index === stop - 1))
          throw new PolysealError("bad-length", "The file is damaged: it is cut short.");
        await checkChunk(signed, index, bytes);
        const content = await cipher.decrypt({ index, bytes, isLast: index === chunks - 1 });
        return content.subarray(Math.max(0, start - index * CHUNK_SIZE), end - index * CHUNK_SIZE);
      });
    },
  };
}
