export { fileSource } from "./file-source.ts";
export { type FilePairOptions, serveChunks, withFilePair } from "./in-place/file-pair.ts";
export { spreadCapsules } from "./node-workers.ts";
export { defaultProfileDir, FileProfile } from "./profile/node-store.ts";
