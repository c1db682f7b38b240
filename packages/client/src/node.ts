export { fileSource } from "./file-source.ts";
export { defaultProfileDir, FileProfile } from "./profile/node-store.ts";
