import { formatSize, PolysealError } from "@polyseal/primitives";
import {
  type Account,
  MAX_OPEN_REQUESTS,
  requestIdOf,
  type StorageInput,
  type StorageOutput,
} from "@polyseal/protocol";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import type { Db } from "../schema.ts";
import type { Storage } from "../storage.ts";

const DAY = 24 * 3600_000;
const MAX_DAYS = 366;

/** Someone who holds the link to an open file request. `account` is the request's owner. */
export interface Guest {
  account: Account;
  request: string;
  expires: number;
  room: number;
}

/** Fails with `request-closed`. A request ends with the device that made it, whose thief would have its key. */
export async function guestOf({ db, authorities, now }: Storage, token: string): Promise<Guest> {
  const row = await db.selectFrom("requests").selectAll().where("id", "=", requestIdOf(token)).executeTakeFirst();
  const home = row && authorities.descriptors.get(row.owner_home);
  if (!home || row.expires <= now() || home.removedDevices.includes(row.device))
    throw new PolysealError("request-closed", "This file request has ended. Ask whoever sent it for a new link.");
  const { id, owner_id, owner_home, expires, quota, used } = row;
  return { account: { id: owner_id, home: owner_home }, request: id, expires, room: quota - used };
}

export function describeRequest({ account, expires, room }: Guest): StorageOutput<"previewRequest"> {
  return { owner: account, expires, room };
}

/** Call inside a transaction. Fails with `quota-exceeded`. */
export async function chargeRequest(trx: Db, id: string, bytes: number): Promise<void> {
  const row = await trx
    .updateTable("requests")
    .set((eb) => ({ used: eb("used", "+", bytes) }))
    .where("id", "=", id)
    .returning(["used", "quota"])
    .executeTakeFirst();
  if (row && bytes > 0 && row.used > row.quota) {
    throw new PolysealError(
      "quota-exceeded",
      `This file request takes ${formatSize(row.quota)} in all, and has ${formatSize(row.quota - row.used + bytes)} left.`,
    );
  }
}

export async function listRequests({ db, now }: Storage, caller: Caller): Promise<StorageOutput<"requests">> {
  const requests = await db
    .selectFrom("requests")
    .select(["id", "created", "expires", "quota", "used", "sealed"])
    .where((eb) => eb.and(ownerColumns(caller)))
    .where("expires", ">", now())
    .orderBy("created", "desc")
    .execute();
  return { requests };
}

export async function openRequest(
  storage: Storage,
  caller: Caller,
  terms: StorageInput<"openRequest">,
): Promise<Record<string, never>> {
  const created = storage.now();
  if (terms.expires <= created) throw new PolysealError("bad-input", "A file request must end in the future.");
  if (terms.expires > created + MAX_DAYS * DAY)
    throw new PolysealError("limit-exceeded", `A file request can last ${MAX_DAYS} days at most.`);
  const { requests } = await listRequests(storage, caller);
  if (requests.filter(({ id }) => id !== terms.id).length >= MAX_OPEN_REQUESTS)
    throw new PolysealError("limit-exceeded", `You have reached the limit of ${MAX_OPEN_REQUESTS} open file requests.`);
  await storage.db
    .insertInto("requests")
    .values({ ...terms, ...ownerColumns(caller), device: caller.device, created, used: 0 })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return {};
}

export async function closeRequest(
  { db }: Storage,
  caller: Caller,
  { id }: StorageInput<"closeRequest">,
): Promise<Record<string, never>> {
  await db
    .deleteFrom("requests")
    .where((eb) => eb.and({ id, ...ownerColumns(caller) }))
    .execute();
  return {};
}

export async function dropOldRequests({ db, now }: Storage): Promise<void> {
  await db.deleteFrom("requests").where("expires", "<=", now()).execute();
}
