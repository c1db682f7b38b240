import { printHolding, tokensHeld } from "@polyseal/policy";
import { type GlobalId, PolysealError } from "@polyseal/primitives";
import { MAX_TOKENS, tokenHash } from "@polyseal/protocol";
import type { Change } from "../change.ts";
import { type Db, inBatches } from "../schema.ts";
import { holdingOfRow, readAttribute } from "./rows.ts";

/** None for someone who is suspended or unknown. */
export async function tokensOf(db: Db, id: GlobalId): Promise<string[]> {
  const person = await db.selectFrom("people").select("active").where("id", "=", id).executeTakeFirst();
  if (!person?.active) return [];
  const rows = await db
    .selectFrom("grants")
    .innerJoin("attributes", "attributes.name", "grants.name")
    .select(["grants.name", "value", "definition"])
    .where("person", "=", id)
    .orderBy("grants.name")
    .orderBy("value")
    .execute();
  const catalogue = [...new Set(rows.map(({ definition }) => definition))].map(readAttribute);
  return tokensHeld(id, rows.map(holdingOfRow), catalogue);
}

export function checkTokenCount(id: GlobalId, tokens: readonly string[]): void {
  if (tokens.length <= MAX_TOKENS) return;
  throw new PolysealError(
    "limit-exceeded",
    `${id} would hold ${tokens.length} tokens, past the limit of ${MAX_TOKENS} for one person.`,
  );
}

/** From now on, files are sealed so that the keys already issued for these tokens do not open them. */
export async function moveEpochs({ trx, serial }: Change, tokens: readonly string[]): Promise<void> {
  await inBatches(tokens, (batch) =>
    trx
      .insertInto("epochs")
      .values(batch.map((token) => ({ token_hash: tokenHash(token), epoch: serial })))
      .onConflict((conflict) => conflict.column("token_hash").doUpdateSet({ epoch: serial }))
      .execute(),
  );
}

export function lostTokens(before: readonly string[], after: readonly string[]): string[] {
  const kept = new Set(after);
  return before.filter((token) => !kept.has(token));
}

/** Moves the epoch of each token that someone lost, and voids the earlier credentials of each who lost any. */
export async function revokeLost(change: Change, losses: ReadonlyMap<GlobalId, string[]>): Promise<void> {
  await moveEpochs(change, [...new Set([...losses.values()].flat())]);
  const people = [...losses].flatMap(([id, lost]) => (lost.length > 0 ? [id] : []));
  await inBatches(people, (ids) =>
    change.trx.updateTable("people").set({ voided_serial: change.serial }).where("id", "in", ids).execute(),
  );
}

/** Runs an edit of one person, then revokes whatever it cost them. No edit has to work that out for itself. */
export async function editPerson(change: Change, id: GlobalId, edit: () => Promise<unknown>): Promise<void> {
  const before = await tokensOf(change.trx, id);
  await edit();
  const after = await tokensOf(change.trx, id);
  checkTokenCount(id, after);
  await revokeLost(change, new Map([[id, lostTokens(before, after)]]));
}

export async function hasDueGrants(db: Db, now: number): Promise<boolean> {
  return (await db.selectFrom("grants").select("person").where("until", "<=", now).limit(1).execute()).length > 0;
}

export async function endDueGrants(change: Change): Promise<void> {
  const { trx, now, record } = change;
  for (const { person } of await trx
    .selectFrom("grants")
    .select("person")
    .distinct()
    .where("until", "<=", now)
    .execute()) {
    await editPerson(change, person, async () => {
      const ended = await trx
        .deleteFrom("grants")
        .where("person", "=", person)
        .where("until", "<=", now)
        .returningAll()
        .execute();
      record("revoke", person, ended.map(holdingOfRow).map(printHolding).join(", "), "its end date");
    });
  }
}
