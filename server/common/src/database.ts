import { type Bytes, Cache, PolysealError } from "@polyseal/primitives";
import Sqlite from "better-sqlite3";
import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  SqliteDialect,
  SqliteDriver,
  sql,
  type TransactionSettings,
} from "kysely";

/** The statements of one step. A released step never changes: append another. */
export type Migration = readonly string[];

/**
 * Takes the write lock at the start of each transaction that may write. Commands and a running server share one file, and SQLite
 * fails a reader that turns writer at once, where it would have made a writer wait.
 */
class ImmediateDriver extends SqliteDriver {
  /** On a full disk SQLite has rolled back by itself, and a second try would hide that error behind its own. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    await super.rollbackTransaction(connection).catch((error: Error) => {
      if (!error.message.includes("no transaction is active")) throw error;
    });
  }

  override async beginTransaction(connection: DatabaseConnection, settings?: TransactionSettings): Promise<void> {
    await connection.executeQuery(
      CompiledQuery.raw(settings?.accessMode === "read only" ? "begin" : "begin immediate"),
    );
  }
}

/** Brings a database up to date, all steps or none. `lock` keeps other instances out meanwhile. */
export async function migrate<Schema>(
  db: Kysely<Schema>,
  migrations: readonly Migration[],
  lock?: (trx: Kysely<Schema>) => Promise<void>,
): Promise<void> {
  await db.transaction().execute(async (trx) => {
    await lock?.(trx);
    await sql`create table if not exists migrations (version integer primary key)`.execute(trx);
    const done = (await sql`select version from migrations`.execute(trx)).rows.length;
    if (done > migrations.length) {
      throw new PolysealError(
        "newer-release",
        `The database has version ${done}, and this Polyseal knows only ${migrations.length}. Upgrade Polyseal.`,
      );
    }
    for (const [index, statements] of [...migrations.entries()].slice(done)) {
      for (const statement of statements) await sql.raw(statement).execute(trx);
      await sql`insert into migrations values (${index + 1})`.execute(trx);
    }
  });
}

/** Opens or creates the file, and brings it up to date, all steps or none. Fails with `newer-release`. */
export async function openDatabase<Schema>(path: string, migrations: readonly Migration[]): Promise<Kysely<Schema>> {
  const database = new Sqlite(path, { timeout: 30_000 });
  for (const setting of ["journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"]) database.pragma(setting);
  // Kysely compiles each query anew, which costs more than running most of them.
  const [prepare, statements] = [database.prepare.bind(database), new Cache<Sqlite.Statement>(256)];
  database.prepare = ((text: string) => statements.obtain(text, () => prepare(text))) as typeof database.prepare;
  const dialect = new SqliteDialect({ database });
  dialect.createDriver = () => new ImmediateDriver({ database });
  const db = new Kysely<Schema>({ dialect });
  try {
    await migrate(db, migrations);
  } catch (error) {
    await db.destroy();
    throw error;
  }
  return db;
}

/** Takes a lock that the system frees however the process ends. Gives its release, or nothing if someone has it. */
export function tryLock(path: string): (() => void) | undefined {
  const file = new Sqlite(path, { timeout: 1000 });
  try {
    file.pragma("journal_mode = MEMORY");
    file.exec("begin exclusive");
    return () => void file.close();
  } catch (error) {
    file.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

/** A blob column. It is read back as a `Buffer`, whose `slice` shares memory. */
export type BlobColumn = Bytes;
