import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PolysealError } from "@polyseal/primitives";
import { MAX_FILE_SIZE, parseAddress, parseOrigin } from "@polyseal/protocol";
import { type Logger, openDatabase, Sessions } from "@polyseal/server-common";
import { Authorities } from "./gate/authorities.ts";
import { Policies } from "./gate/policies.ts";
import { emptyOldTrash } from "./items/trash.ts";
import { dropOldRequests } from "./requests/requests.ts";
import { type Db, MIGRATIONS, type Tables } from "./schema.ts";
import { Blobs } from "./uploads/blobs.ts";
import { discardAbandoned } from "./uploads/uploads.ts";

export interface StorageSettings {
  dir: string;
  /** The origin at which clients reach the server. Sign-ins name it. */
  url: string;
  /** `URL#fingerprint` of each authority whose people and attributes it serves. */
  authorities: readonly string[];
  /** In bytes, for one account. */
  quota?: number;
  maxFileSize?: number;
  /** How long the trash keeps things. */
  trashDays?: number;
  log: Logger;
  now?: () => number;
}

export interface Storage {
  db: Db;
  blobs: Blobs;
  authorities: Authorities;
  policies: Policies;
  sessions: Sessions;
  limits: { quota: number; maxFileSize: number; trashDays: number };
  log: Logger;
  now(): number;
  /** Removes what has had its time. It runs by itself every hour. */
  cleanUp(): Promise<void>;
  close(): Promise<void>;
}

const DEFAULT_QUOTA = 100 * 2 ** 30;
const DEFAULT_TRASH_DAYS = 30;
const CLEAN_UP_INTERVAL = 3600_000;

/** Opens or creates the store, and starts polling its authorities. It does not wait for them. */
export async function openStorage(settings: StorageSettings): Promise<Storage> {
  const { dir, log, now = Date.now, quota = DEFAULT_QUOTA, maxFileSize = MAX_FILE_SIZE } = settings;
  const url = parseOrigin(settings.url);
  const addresses = settings.authorities.map(parseAddress);
  if (maxFileSize > MAX_FILE_SIZE)
    throw new PolysealError("limit-exceeded", "A sealed file cannot be larger than 1 TiB.");

  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const db = await openDatabase<Tables>(join(dir, "storage.db"), MIGRATIONS);
  const storage: Storage = {
    db,
    blobs: new Blobs(join(dir, "blobs")),
    authorities: new Authorities(db, addresses, log),
    policies: new Policies(db),
    sessions: new Sessions(db, url, now),
    limits: { quota, maxFileSize, trashDays: settings.trashDays ?? DEFAULT_TRASH_DAYS },
    log,
    now,
    async cleanUp() {
      await discardAbandoned(storage);
      await emptyOldTrash(storage);
      await dropOldRequests(storage);
    },
    async close() {
      clearInterval(cleaning);
      storage.authorities.stop();
      await db.destroy();
    },
  };
  const cleanUp = (): Promise<void> =>
    storage.cleanUp().catch((error: unknown) => log.error({ err: error }, "clean-up failed"));
  const cleaning = setInterval(cleanUp, CLEAN_UP_INTERVAL);
  await cleanUp();
  await storage.authorities.start();
  return storage;
}
