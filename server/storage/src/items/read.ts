import { PolysealError } from "@polyseal/primitives";
import type { StorageInput, StorageOutput, StoredItem } from "@polyseal/protocol";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import type { Db, Tables } from "../schema.ts";
import type { Storage } from "../storage.ts";
import { withHeaders } from "./headers.ts";
import { findItem, type Item, isOwner } from "./ownership.ts";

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
  const [row] = await withHeaders(storage.db, [await readVersion(storage.db, item, version)]);
  if (!row) throw new PolysealError("bad-header", "The file is damaged: storage has lost part of its header.");
  const { header, seal, stored } = row;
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
