import { equalBytes, PolysealError } from "@polyseal/primitives";
import { hashesIn, type StorageInput, statedLength } from "@polyseal/protocol";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import type { Storage } from "../storage.ts";
import { buryBlobs, removeDeadBlobs } from "../uploads/dead-blobs.ts";
import { charge, claimUpload, finishedUpload } from "../uploads/uploads.ts";
import { checkCurrent, verifyOwn } from "./admit.ts";
import { checkOwned, ownItem } from "./ownership.ts";
import { placementOf } from "./placement.ts";
import { readVersion } from "./read.ts";
import { isStored } from "./write.ts";

/** Puts a version's next header in place of its last. With an upload, the old blob goes too, and its key with it. */
export async function reviseItem(
  storage: Storage,
  caller: Caller,
  { newest, upload, ...record }: StorageInput<"revise">,
): Promise<{ id: string }> {
  const item = await verifyOwn(storage, caller, record);
  const { id, kind, header, seal } = item;
  if (upload && !seal) throw new PolysealError("bad-input", "A folder has no content of its own.");
  if (await isStored(storage.db, item)) return { id };
  await checkCurrent(storage, header.access);
  if (upload && seal) await finishedUpload(storage, caller, upload, seal);

  await storage.db.transaction().execute(async (trx) => {
    if (await isStored(trx, item)) return;
    const last = await ownItem(trx, caller, id);
    const old = await readVersion(trx, last, header.version);
    if (last.version !== newest || header.revision !== old.revision + 1)
      throw new PolysealError("conflict", `The ${kind} was changed elsewhere meanwhile. Try again.`);
    if (seal && (seal.length !== statedLength(old.seal) || !(upload || equalBytes(seal.hashes, hashesIn(old.seal)))))
      throw new PolysealError("bad-chunk", "A revision must keep the file's content.");

    // A full account must still be able to shut people out, so a header may pass the quota. Its own limit bounds that.
    const growth = header.bytes.length - old.header.length - (upload ? old.size : 0);
    await charge(storage, trx, ownerColumns(caller), growth, { mayPass: true });
    if (upload) {
      await claimUpload(trx, upload);
      await buryBlobs(trx, [old.blob]);
    }
    await trx
      .updateTable("versions")
      .set({ revision: header.revision, header: record.header, seal: record.seal, blob: upload ?? old.blob })
      .where((eb) => eb.and({ item: id, version: header.version }))
      .execute();
    if (header.version !== newest) return;
    const placement = await placementOf(storage, trx, caller, item, last);
    await trx
      .updateTable("items")
      .set({ ...placement, changed: storage.now() })
      .where("id", "=", id)
      .execute();
  });
  if (upload) {
    await storage.blobs.forgetUpload(upload);
    await removeDeadBlobs(storage);
  }
  return { id };
}

export async function setExpiry(
  { db, now }: Storage,
  caller: Caller,
  { ids, expires }: StorageInput<"setExpiry">,
): Promise<Record<string, never>> {
  await checkOwned(db, caller, ids);
  await db.updateTable("items").set({ expires, changed: now() }).where("id", "in", ids).execute();
  return {};
}
