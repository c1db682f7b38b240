import { equalBytes, PolysealError, present } from "@polyseal/primitives";
import { type ItemRecord, MAX_FOLDER_DEPTH, type VerifiedItem } from "@polyseal/protocol";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import { Policies } from "../gate/policies.ts";
import type { Db } from "../schema.ts";
import type { Storage } from "../storage.ts";
import { charge, claimUpload, finishedUpload } from "../uploads/uploads.ts";
import { checkCurrent, verifyOwn } from "./admit.ts";

/** Whether this very header is stored, as it is when a client repeats a request whose answer was lost. */
async function isStored(db: Db, { id, header }: VerifiedItem): Promise<boolean> {
  const row = await db
    .selectFrom("versions")
    .select("header")
    .where("item", "=", id)
    .where("version", "=", header.version)
    .executeTakeFirst();
  return row !== undefined && equalBytes(row.header, header.bytes);
}

async function depthIn(trx: Db, caller: Caller, { kind, header }: VerifiedItem): Promise<number> {
  if (header.parent === null) return 1;
  const parent = await trx
    .selectFrom("items")
    .select("depth")
    .where((eb) => eb.and({ ...ownerColumns(caller), id: present(header.parent), kind: "folder" }))
    .executeTakeFirst();
  if (!parent) throw new PolysealError("not-found", "You have no such folder to add to.");
  if (kind === "folder" && parent.depth >= MAX_FOLDER_DEPTH) {
    throw new PolysealError("limit-exceeded", `Folders nest deeper than the limit of ${MAX_FOLDER_DEPTH}.`);
  }
  return parent.depth + 1;
}

/** Stores a new file or folder, or a file's next version. A file's blob is on the disk before its row commits. */
export async function storeItem(
  storage: Storage,
  caller: Caller,
  record: ItemRecord,
  upload: string | null,
): Promise<string> {
  const item = await verifyOwn(storage, caller, record);
  const { id, kind, header, seal } = item;
  if (await isStored(storage.db, item)) return id;
  await checkCurrent(storage, header.access);
  const size = upload && seal ? await finishedUpload(storage, caller, upload, seal) : 0;

  await storage.db.transaction().execute(async (trx) => {
    if (await isStored(trx, item)) return;
    const last = await trx.selectFrom("items").select("version").where("id", "=", id).executeTakeFirst();
    if (header.version !== (last?.version ?? 0) + 1 || (last && kind === "folder")) {
      throw new PolysealError(
        "conflict",
        `Storage holds ${last ? `version ${last.version}` : "no version"} of this ${kind}, so it cannot take version ${header.version}.`,
      );
    }
    if (upload) await claimUpload(trx, upload);
    await charge(storage, trx, ownerColumns(caller), header.bytes.length);

    const policy = header.access && (await Policies.save(trx, header.access.policy));
    const newest = { parent: header.parent, depth: await depthIn(trx, caller, item), policy, version: header.version };
    await trx
      .insertInto("items")
      .values({ id, kind, ...ownerColumns(caller), ...newest })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(newest))
      .execute();
    const { version, revision } = header;
    await trx
      .insertInto("versions")
      .values({
        item: id,
        version,
        revision,
        blob: upload,
        size,
        stored: storage.now(),
        seal: record.seal,
        header: record.header,
      })
      .execute();
  });
  if (upload) await storage.blobs.forgetUpload(upload);
  return id;
}
