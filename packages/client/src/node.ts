export { fileSource } from "./file-source.ts";
export { spreadCapsules } from "./node-workers.ts";
export { defaultProfileDir, FileProfile } from "./profile/node-store.ts";
