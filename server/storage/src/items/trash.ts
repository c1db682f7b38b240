import { MAX_IDS_PER_REQUEST, type StorageInput } from "@polyseal/protocol";
import { sql } from "kysely";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import type { Db } from "../schema.ts";
import type { Storage } from "../storage.ts";
import { buryBlobs, removeDeadBlobs } from "../uploads/dead-blobs.ts";
import { charge } from "../uploads/uploads.ts";
import { checkOwned, type Item } from "./ownership.ts";

const DAY = 24 * 3600_000;

type Done = Promise<Record<string, never>>;

/** It touches only the items named. What a folder holds is for the owner's device to say, from the signed records. */
export async function moveToTrash({ db, now }: Storage, caller: Caller, { ids }: StorageInput<"trash">): Done {
  await checkOwned(db, caller, ids);
  const time = now();
  await db
    .updateTable("items")
    .set({ trashed: time, changed: time })
    .where("id", "in", ids)
    .where("trashed", "is", null)
    .execute();
  return {};
}

export async function restoreFromTrash({ db, now }: Storage, caller: Caller, { ids }: StorageInput<"restore">): Done {
  await checkOwned(db, caller, ids);
  await db.updateTable("items").set({ trashed: null, changed: now() }).where("id", "in", ids).execute();
  return {};
}

/** Deletes an item with every version, and frees its room. Its blobs go at the next `removeDeadBlobs`. */
async function deleteItem(storage: Storage, trx: Db, item: Item): Promise<void> {
  await trx.deleteFrom("downloads").where("item", "=", item.id).execute();
  const versions = await trx
    .deleteFrom("versions")
    .where("item", "=", item.id)
    .returning(["blob", sql<number>`size + length(header)`.as("bytes")])
    .execute();
  await trx.deleteFrom("items").where("id", "=", item.id).execute();
  await charge(storage, trx, item, -versions.reduce((total, { bytes }) => total + bytes, 0));
  await buryBlobs(
    trx,
    versions.map(({ blob }) => blob),
  );
}

/** Deletes those of the items that are in the caller's trash. The rest may be gone already, by an earlier try. */
export async function purge(storage: Storage, caller: Caller, { ids }: StorageInput<"purge">): Done {
  await storage.db.transaction().execute(async (trx) => {
    const items = await trx
      .selectFrom("items")
      .selectAll()
      .where("id", "in", ids)
      .where("trashed", "is not", null)
      .where((eb) => eb.and(ownerColumns(caller)))
      .execute();
    for (const item of items) await deleteItem(storage, trx, item);
  });
  await removeDeadBlobs(storage);
  return {};
}

export async function emptyOldTrash(storage: Storage): Promise<void> {
  const before = storage.now() - storage.limits.trashDays * DAY;
  for (let isFull = true; isFull; ) {
    isFull = await storage.db.transaction().execute(async (trx) => {
      const due = trx.selectFrom("items").selectAll().where("trashed", "<", before);
      const items = await due.limit(MAX_IDS_PER_REQUEST).execute();
      for (const item of items) await deleteItem(storage, trx, item);
      return items.length === MAX_IDS_PER_REQUEST;
    });
  }
  await removeDeadBlobs(storage);
}
