import {
  type Bytes,
  bytesSchema,
  equalBytes,
  hash,
  PolysealError,
  randomBytes,
  type SigningKey,
  Statement,
} from "@polyseal/primitives";
import * as z from "zod";
import { type Db, inBatches, type Tables } from "../schema.ts";

export type AuditEntry = Omit<Tables["audit"], "hash">;
export type AuditEvent = Omit<AuditEntry, "position">;

const headSchema = z.strictObject({ position: z.int(), hash: bytesSchema(32) });
type Head = z.infer<typeof headSchema>;

/** Only the latest head is kept, so that whoever cuts entries off the end has no signature for what is left. */
const headStatement = new Statement("audit-head", 1, headSchema, "bad-audit-log");

const START: Head = { position: 0, hash: new Uint8Array(32) };
const PAGE = 5000;

function chain(previous: Bytes, { position, time, actor, action, subject, detail }: AuditEntry): Bytes {
  return hash("audit-entry", previous, position, time, actor, action, subject, detail);
}

export const firstHead = (key: SigningKey): Promise<Bytes> => headStatement.sign(START, key);

async function signedHead(db: Db, key: SigningKey): Promise<Head> {
  const { audit_head } = await db.selectFrom("authority").select("audit_head").executeTakeFirstOrThrow();
  return headStatement.verify(audit_head, key.publicBytes);
}

/** Call inside the transaction that makes the change, so that neither exists without the other. */
export async function append(trx: Db, key: SigningKey, events: readonly AuditEvent[]): Promise<void> {
  if (events.length === 0) return;
  // The chain goes on from what was signed, never from the table, or a new entry would vouch for tampering. A broken
  // head must not block a revocation, so it is replaced by a value that can never verify.
  let head = await signedHead(trx, key).catch((): Head => ({ position: 0, hash: randomBytes(32) }));
  const last = await trx.selectFrom("audit").select("position").orderBy("position", "desc").limit(1).executeTakeFirst();
  head = { ...head, position: Math.max(head.position, last?.position ?? 0) };
  await inBatches(events, (batch) => {
    const rows = batch.map((event) => {
      const entry = { ...event, position: head.position + 1 };
      head = { position: entry.position, hash: chain(head.hash, entry) };
      return { ...entry, hash: head.hash };
    });
    return trx.insertInto("audit").values(rows).execute();
  });
  await trx
    .updateTable("authority")
    .set({ audit_head: await headStatement.sign(head, key) })
    .execute();
}

/** Oldest first, a page at a time. */
export async function* auditRows(db: Db): AsyncGenerator<Tables["audit"]> {
  for (let after: number | undefined = Number.MIN_SAFE_INTEGER; after !== undefined; ) {
    const rows: Tables["audit"][] = await db
      .selectFrom("audit")
      .selectAll()
      .where("position", ">", after)
      .orderBy("position")
      .limit(PAGE)
      .execute();
    yield* rows;
    after = rows.at(-1)?.position;
  }
}

/** Gives the number of entries. Fails with `bad-audit-log`, naming the first that was changed or removed. */
export async function verifyChain(trx: Db, key: SigningKey): Promise<number> {
  const refuse = (fault: string): never => {
    throw new PolysealError("bad-audit-log", `The audit log has been tampered with: ${fault}.`);
  };
  let last = START;
  for await (const row of auditRows(trx)) {
    if (row.position !== last.position + 1) refuse(`entry ${last.position + 1} is missing`);
    const isWellFormed = Number.isSafeInteger(row.time);
    if (!isWellFormed || !equalBytes(chain(last.hash, row), row.hash)) refuse(`entry ${row.position} was changed`);
    last = row;
  }
  const head = await signedHead(trx, key).catch(() => refuse("its signature is wrong"));
  if (head.position > last.position) refuse(`entry ${last.position + 1} is missing`);
  if (!equalBytes(head.hash, last.hash)) refuse("its entries are not the ones that were signed");
  return last.position;
}
