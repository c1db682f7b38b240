import { PolysealError } from "@polyseal/primitives";
import type { ListQuery, StorageInput, StorageOutput, StoredItem } from "@polyseal/protocol";
import { sql } from "kysely";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import type { Db, Tables } from "../schema.ts";
import type { Storage } from "../storage.ts";
import { findItem, type Item, isOwner } from "./ownership.ts";

const PAGE_ITEMS = 250;
const PAGE_BYTES = 8 * 1024 * 1024;
/** A change takes its time before it commits, so a cursor lags by more than a commit can last. */
const CURSOR_LAG = 5000;

/** The caller's own items, those added to their folders, and those whose policy their credentials satisfy. Newest first. */
export async function listItems(storage: Storage, caller: Caller, query: ListQuery): Promise<StorageOutput<"list">> {
  const { db, policies } = storage;
  const { before = Number.MAX_SAFE_INTEGER, scope, parent, kind, since } = query;
  const limit = Math.max(1, Math.min(query.limit ?? PAGE_ITEMS, PAGE_ITEMS));
  const now = storage.now();
  const admitting = JSON.stringify(await policies.admitting(caller.holds));
  const newest = db
    .selectFrom("items")
    .innerJoin("versions", (join) => join.onRef("item", "=", "id").onRef("versions.version", "=", "items.version"));
  const candidates = await newest
    .select(["position", sql<number>`length(header)`.as("bytes")])
    .where("position", "<", before)
    .where((eb) => {
      const [owned, live] = [eb.and(ownerColumns(caller)), eb("trashed", "is", null)];
      const shared = eb.and([
        eb.not(owned),
        live,
        eb.or([eb("expires", "is", null), eb("expires", ">", now)]),
        eb.or([
          eb.and({ host_id: caller.account.id, host_home: caller.account.home }),
          sql<boolean>`policy in (select value from json_each(${admitting}))`,
        ]),
      ]);
      const mine = eb.and([owned, live]);
      const scopes = { mine, shared, trash: eb.and([owned, eb.not(live)]), all: eb.or([owned, shared]) };
      return eb.and([
        scope ? scopes[scope] : eb.or([mine, shared]),
        ...(parent ? [parent === "none" ? eb("parent", "is", null) : eb("parent", "=", parent)] : []),
        ...(kind ? [eb("kind", "=", kind)] : []),
        ...(since === undefined ? [] : [eb("changed", ">=", since)]),
      ]);
    })
    .orderBy("position", "desc")
    .limit(limit + 1)
    .execute();

  let bytes = 0;
  const positions = candidates
    .slice(0, limit)
    .filter((row) => {
      bytes += row.bytes;
      return bytes <= PAGE_BYTES;
    })
    .map(({ position }) => position);
  const items = await newest
    .select(["id", "kind", "header", "seal", "stored", "trashed", "expires"])
    .where("position", "in", positions)
    .orderBy("position", "desc")
    .execute();
  const next = positions.length < candidates.length ? (positions.at(-1) ?? null) : null;
  return { items, next, cursor: Math.max(0, now - CURSOR_LAG) };
}

/**
 * An item that the caller may read. The newest policy gates every version. Someone who has the id but does not qualify
 * is told the policy, so that they can see what they lack. A private item, or one in the trash, looks like no item.
 */
export async function admittedItem({ db, policies, now }: Storage, caller: Caller, id: string): Promise<Item> {
  const item = await findItem(db, id);
  if (item && isOwner(caller, item)) return item;
  const isHost = item?.host_id === caller.account.id && item.host_home === caller.account.home;
  if (!item || item.trashed !== null || !(isHost || item.policy)) {
    throw new PolysealError(
      "not-found",
      "Storage has no such file for you. The link may be wrong, or the file is private or was deleted.",
    );
  }
  if (item.expires !== null && item.expires <= now()) {
    const day = new Date(item.expires - 1).toISOString().slice(0, 10);
    throw new PolysealError("not-found", `Its owner shared this file until ${day}, and storage no longer serves it.`);
  }
  if (!isHost && item.policy && !(await policies.admits(item.policy, caller.holds))) {
    throw new PolysealError("no-access", "Your attributes do not meet this file's policy.", {
      policy: await policies.read(item.policy),
    });
  }
  return item;
}

export async function readVersion(db: Db, item: Item, version = item.version): Promise<Tables["versions"]> {
  const row = await db
    .selectFrom("versions")
    .selectAll()
    .where("item", "=", item.id)
    .where("version", "=", version)
    .executeTakeFirst();
  if (!row) throw new PolysealError("not-found", `The file has no version ${version}. Its newest is ${item.version}.`);
  return row;
}

/** One version of an item, by default the newest. */
export async function readItem(
  storage: Storage,
  caller: Caller,
  { id, version }: StorageInput<"item">,
): Promise<StoredItem> {
  const item = await admittedItem(storage, caller, id);
  const { header, seal, stored } = await readVersion(storage.db, item, version);
  return { id, kind: item.kind, header, seal, stored, trashed: item.trashed, expires: item.expires };
}

export async function usageOf({ db, limits }: Storage, caller: Caller): Promise<StorageOutput<"usage">> {
  const account = await db
    .selectFrom("accounts")
    .select("used")
    .where((eb) => eb.and(ownerColumns(caller)))
    .executeTakeFirst();
  return { used: account?.used ?? 0, quota: limits.quota, trashDays: limits.trashDays };
}
