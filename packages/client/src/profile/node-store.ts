import { chmodSync, closeSync, mkdirSync, openSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import {
  type Bytes,
  bytesSchema,
  importKeyPair,
  PolysealError,
  randomBytes,
  readUint,
  uint,
} from "@polyseal/primitives";
import Sqlite from "better-sqlite3";
import * as z from "zod";
import { ProfileRecord } from "./record.ts";
import type { DeviceKeys, ProfileStore } from "./store.ts";

const VERSION = 1;
const secretsSchema = z.strictObject({ signing: bytesSchema(32), receiving: bytesSchema(32) });

/** `$POLYSEAL_HOME`, else the platform's usual place. */
export function defaultProfileDir(): string {
  const { POLYSEAL_HOME, APPDATA, XDG_CONFIG_HOME } = process.env;
  if (POLYSEAL_HOME) return POLYSEAL_HOME;
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "polyseal");
  return join((process.platform === "win32" ? APPDATA : XDG_CONFIG_HOME) || join(homedir(), ".config"), "polyseal");
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A profile in a folder that only its owner can read. It is one SQLite file, whose locks die with their process. */
export class FileProfile implements ProfileStore {
  readonly #db: Sqlite.Database;

  constructor(dir = defaultProfileDir()) {
    const path = join(dir, "profile.db");
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    try {
      closeSync(openSync(path, "wx", 0o600));
      chmodSync(dir, 0o700);
    } catch (error) {
      // EPERM is for a folder that is someone else's, such as /tmp. The file's own mode then keeps others out.
      if (!["EEXIST", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
    this.#db = new Sqlite(path, { timeout: 30_000 });
    try {
      // The keys of finished uploads are overwritten, and not left in free pages.
      this.#db.pragma("secure_delete = ON");
      const version = Number(this.#db.pragma("user_version", { simple: true }));
      if (version > VERSION)
        throw new PolysealError("newer-release", `${path} was written by a newer Polyseal. Upgrade Polyseal.`);
      if (version === 0) {
        const create = `create table if not exists records (name text primary key, value blob not null); pragma user_version = ${VERSION}`;
        this.#db.transaction(() => this.#db.exec(create)).immediate();
      }
    } catch (error) {
      this.#db.close();
      throw error instanceof Sqlite.SqliteError
        ? new PolysealError("bad-data", `The profile ${path} cannot be read: ${error.message}.`)
        : error;
    }
  }

  async deviceKeys(): Promise<DeviceKeys> {
    const record = new ProfileRecord(this, "device", secretsSchema);
    const { signing, receiving } = await record.readOrCreate(() => ({
      signing: randomBytes(32),
      receiving: randomBytes(32),
    }));
    return { signing: await importKeyPair("Ed25519", signing), receiving: await importKeyPair("X25519", receiving) };
  }

  async read(name: string): Promise<Bytes | undefined> {
    return this.#get(name);
  }

  async update(name: string, change: (current: Bytes | undefined) => Bytes): Promise<void> {
    const replace = this.#db.prepare("insert or replace into records values (?, ?)");
    this.#db.transaction(() => replace.run(name, change(this.#get(name)))).immediate();
  }

  async removeAll(prefix: string): Promise<void> {
    this.#db.prepare("delete from records where substr(name, 1, ?) = ?").run(prefix.length, prefix);
  }

  async ifAlone<T>(name: string, work: (isAlone: boolean) => Promise<T>): Promise<T> {
    const record = `running/${name}/`;
    let isAlone = false;
    await this.update(record, (holder) => {
      if (holder && isRunning(readUint(holder))) return holder;
      isAlone = true;
      return uint(process.pid, 4);
    });
    try {
      return await work(isAlone);
    } finally {
      if (isAlone) await this.removeAll(record);
    }
  }

  close(): void {
    this.#db.close();
  }

  #get(name: string): Bytes | undefined {
    return this.#db.prepare<[string], Bytes>("select value from records where name = ?").pluck().get(name);
  }
}
