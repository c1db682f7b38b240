export { answer, createApp } from "./app.ts";
export { type BlobColumn, type Migration, openDatabase } from "./database.ts";
export { errorResponse } from "./errors.ts";
export { listen, type RunningServer } from "./listen.ts";
export { createLogger, type Logger } from "./log.ts";
export { bearerToken, SESSION_TABLES, Sessions, type SessionTables } from "./sessions.ts";
