import { formatSize, hash, PolysealError, present } from "@polyseal/primitives";
import { MAX_HEADER_SIZE } from "@polyseal/protocol";
import { transact } from "../backends/engine.ts";
import type { Db, Owned } from "../schema.ts";
import type { Storage } from "../storage.ts";

const STRIPES = 64;

export const ownerOf = ({ owner_id, owner_home }: Owned): Owned => ({ owner_id, owner_home });
export const stripeOf = ({ owner_id }: Owned): number => present(hash("stripe", owner_id)[0]) % STRIPES;

/**
 * The transaction for any change to an account's items, uploads or requests. One runs at a time for each account, over
 * all instances, so what it has checked still holds when it writes.
 */
export function changeAccount<T>({ db, engine }: Storage, owner: Owned, work: (trx: Db) => Promise<T>): Promise<T> {
  return transact(db, async (trx) => {
    await engine.lock(trx, `account ${owner.owner_home} ${owner.owner_id}`);
    return work(trx);
  });
}

export async function usedByOrganisation(db: Db, name: string): Promise<number> {
  const rows = await db.selectFrom("organisations").select("used").where("name", "=", name).execute();
  return rows.reduce((total, { used }) => total + used, 0);
}

export const organisationQuotaOf = ({ limits }: Storage, name: string): number | undefined =>
  limits.organisationQuotas.get(name) ?? limits.organisationQuotas.get("*");

export const requestClosed = (): PolysealError =>
  new PolysealError("request-closed", "This file request has ended. Ask whoever sent it for a new link.");

async function chargeRequest(trx: Db, owner: Owned, id: string, bytes: number): Promise<void> {
  const row = await trx
    .updateTable("requests")
    .set((eb) => ({ used: eb("used", "+", bytes) }))
    .where((eb) => eb.and({ id, ...owner }))
    .returning(["used", "quota"])
    .executeTakeFirst();
  if (bytes <= 0) return;
  if (!row) throw requestClosed();
  if (row.used > row.quota) {
    throw new PolysealError(
      "quota-exceeded",
      `This file request takes ${formatSize(row.quota)} in all, and has ${formatSize(row.quota - row.used + bytes)} left.`,
    );
  }
}

/** An account, and the file request through which a guest is using its room. */
export type Payer = Owned & { request?: string | null };

/**
 * Adds to what an account and its organisation use, or takes from it. Call it once, last in a `changeAccount`: it locks
 * rows that others share. With `mayPass`, a quota stretches by a tenth. Fails with `quota-exceeded`.
 */
export async function charge(
  storage: Storage,
  trx: Db,
  payer: Payer,
  bytes: number,
  { mayPass = false } = {},
): Promise<void> {
  if (bytes === 0) return;
  const [owner, name] = [ownerOf(payer), payer.owner_home];
  const check = (whose: string, quota: number, used: number): void => {
    if (used <= quota + (mayPass ? Math.max(quota / 10, 2 * MAX_HEADER_SIZE) : 0)) return;
    throw new PolysealError(
      "quota-exceeded",
      payer.request
        ? "The person who asked for these files has no room left for them."
        : `This would pass ${whose} storage limit of ${formatSize(quota)}, of which ${formatSize(used - bytes)} is in use.`,
    );
  };
  if (payer.request) await chargeRequest(trx, owner, payer.request, bytes);
  const { used } = await trx
    .insertInto("accounts")
    .values({ ...owner, used: bytes })
    .onConflict((conflict) =>
      conflict.columns(["owner_home", "owner_id"]).doUpdateSet((eb) => ({ used: eb("accounts.used", "+", bytes) })),
    )
    .returning("used")
    .executeTakeFirstOrThrow();
  if (bytes > 0) check("your", storage.limits.quota, used);

  const quota = organisationQuotaOf(storage, name);
  if (bytes > 0 && quota !== undefined) {
    await storage.engine.lock(trx, `organisation ${name}`);
    check(`${name}'s`, quota, (await usedByOrganisation(trx, name)) + bytes);
  }
  await trx
    .insertInto("organisations")
    .values({ name, stripe: stripeOf(owner), used: bytes })
    .onConflict((conflict) =>
      conflict.columns(["name", "stripe"]).doUpdateSet((eb) => ({ used: eb("organisations.used", "+", bytes) })),
    )
    .execute();
}
