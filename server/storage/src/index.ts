export { createLogger, listen } from "@polyseal/server-common";
export { createStorageApp } from "./routes.ts";
export { openStorage, type Storage, type StorageSettings } from "./storage.ts";
