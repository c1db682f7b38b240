export { createLogger, listen } from "@polyseal/server-common";
export type { Location } from "./backends/store.ts";
export { createMetricsApp } from "./metrics.ts";
export { createStorageApp } from "./routes.ts";
export { openStorage, type Storage, type StorageSettings } from "./storage.ts";
export { checkStore, type OnProgress, type Report } from "./upkeep/check.ts";
export { copyBetween, withStore } from "./upkeep/copy.ts";
