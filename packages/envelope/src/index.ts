export { ChunkCipher, type SealedChunk } from "./chunks.ts";
export { type Draft, generateFileKey, lock, type Reader, type Unlocked, unlock, type Writer } from "./lock.ts";
export { checkMetadata, type Metadata } from "./metadata.ts";
export { openContent, readSealedFile, type SealedFile, sealedForm } from "./read.ts";
export { contextOf } from "./stanzas.ts";
export { blocksOf, inOrder, piecesOf, readRange, type Source, sourceOf, streamOf } from "./streams.ts";
export { checkFileSize, sealFile } from "./write.ts";
