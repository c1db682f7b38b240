import { type Bytes, PolysealError } from "@polyseal/primitives";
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
  override async beginTransaction(connection: DatabaseConnection, settings?: TransactionSettings): Promise<void> {
    await connection.executeQuery(
      CompiledQuery.raw(settings?.accessMode === "read only" ? "begin" : "begin immediate"),
    );
  }
}

async function migrate<Schema>(db: Kysely<Schema>, migrations: readonly Migration[]): Promise<void> {
  await db.transaction().execute(async (trx) => {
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

/** A blob column. It is read back as a `Buffer`, whose `slice` shares memory. */
export type BlobColumn = Bytes;
