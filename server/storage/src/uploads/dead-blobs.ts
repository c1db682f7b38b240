import type { Db } from "../schema.ts";
import type { Storage } from "../storage.ts";

/** Marks blobs for removal. Call in the transaction that takes their rows away. */
export async function buryBlobs(trx: Db, ids: readonly (string | null)[]): Promise<void> {
  for (const id of ids) if (id) await trx.insertInto("dead_blobs").values({ id }).execute();
}

export async function removeDeadBlobs({ db, blobs }: Storage): Promise<void> {
  for (const { id } of await db.selectFrom("dead_blobs").select("id").execute()) {
    await blobs.remove(id);
    await db.deleteFrom("dead_blobs").where("id", "=", id).execute();
  }
}
