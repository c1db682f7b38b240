import type { Authority } from "./authority.ts";
import { endDueGrants, hasDueGrants } from "./people/tokens.ts";
import type { Db } from "./schema.ts";

export interface Change {
  trx: Db;
  now: number;
  /** The new serial. It is also the epoch of every token that this change takes away. */
  serial: number;
}

/** Every change to people or to the descriptor goes through here, so grants, epochs and serial move together or not at all. */
export function change<T>(authority: Authority, work: (change: Change) => Promise<T>): Promise<T> {
  return authority.db.transaction().execute(async (trx) => {
    const now = authority.now();
    const previous = await trx.selectFrom("authority").select("serial").executeTakeFirstOrThrow();
    const step = { trx, now, serial: Math.max(previous.serial + 1, now) };
    await trx.updateTable("authority").set({ serial: step.serial }).execute();
    await endDueGrants(step);
    return work(step);
  });
}

/**
 * Reads one consistent state, after ending the grants that are due. Were a grant read before a revocation and its
 * epoch after, the person would get a key for the new epoch.
 */
export async function inspect<T>(authority: Authority, work: (trx: Db) => Promise<T>): Promise<T> {
  if (await hasDueGrants(authority.db, authority.now())) await change(authority, async () => undefined);
  return authority.db.transaction().execute(work);
}
