import { equalBytes, PolysealError } from "@polyseal/primitives";
import { type ItemRecord, type StorageInput, sameAccount, type VerifiedItem, verifyItem } from "@polyseal/protocol";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import type { Guest } from "../requests/requests.ts";
import type { Db } from "../schema.ts";
import type { Storage } from "../storage.ts";
import { charge, claimUpload, finishedUpload, payerOf, type Uploader } from "../uploads/uploads.ts";
import { checkCurrent, verifyOwn } from "./admit.ts";
import { findItem, type Item } from "./ownership.ts";
import { NOWHERE, type Placement, placementOf } from "./placement.ts";
import { readVersion } from "./read.ts";

/** Whether this very header is stored, as it is when a client repeats a request whose answer was lost. */
export async function isStored(db: Db, { id, header }: VerifiedItem): Promise<boolean> {
  const row = await db
    .selectFrom("versions")
    .select("header")
    .where("item", "=", id)
    .where("version", "=", header.version)
    .executeTakeFirst();
  return row !== undefined && equalBytes(row.header, header.bytes);
}

interface Arrival extends ItemRecord, Partial<Pick<StorageInput<"commit">, "upload" | "follows" | "expires">> {
  item: VerifiedItem;
  place(trx: Db, last: Item | undefined): Promise<Placement>;
}

async function checkIsNext(trx: Db, { item, kind, follows }: Arrival, last: Item | undefined): Promise<void> {
  const { version } = item.header;
  if (version !== (last?.version ?? 0) + 1 || (last && kind === "folder")) {
    throw new PolysealError(
      "conflict",
      `Storage holds ${last ? `version ${last.version}` : "no version"} of this ${kind}, so it cannot take version ${version}.`,
    );
  }
  if (!last) return;
  if (last.trashed !== null) throw new PolysealError("conflict", "The file is in the trash. Restore it first.");
  if (follows !== undefined && (await readVersion(trx, last)).revision !== follows)
    throw new PolysealError("conflict", "The file was reshared, renamed or moved meanwhile. Add the version again.");
}

/** Stores a new file or folder, or a file's next version. A file's blob is on the disk before its row commits. */
async function store(storage: Storage, uploader: Uploader, arrival: Arrival): Promise<{ id: string }> {
  const { item, upload, expires } = arrival;
  const { id, kind, header, seal } = item;
  if (await isStored(storage.db, item)) return { id };
  await checkCurrent(storage, header.access);
  const size = upload && seal ? await finishedUpload(storage, uploader, upload, seal) : 0;

  await storage.db.transaction().execute(async (trx) => {
    if (await isStored(trx, item)) return;
    const last = await findItem(trx, id);
    await checkIsNext(trx, arrival, last);
    if (upload) await claimUpload(trx, upload);
    await charge(storage, trx, payerOf(uploader), header.bytes.length);

    const { version, revision } = header;
    const stored = storage.now();
    const placement = await arrival.place(trx, last);
    const newest = { ...placement, version, changed: stored, expires: expires ?? last?.expires ?? null };
    await trx
      .insertInto("items")
      .values({ id, kind, ...ownerColumns(uploader), ...newest })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(newest))
      .execute();
    await trx
      .insertInto("versions")
      .values({ item: id, version, revision, blob: upload, size, stored, seal: arrival.seal, header: arrival.header })
      .execute();
  });
  if (upload) await storage.blobs.forgetUpload(upload);
  return { id };
}

async function storeOwn(
  storage: Storage,
  caller: Caller,
  record: Omit<Arrival, "item" | "place">,
): Promise<{ id: string }> {
  const item = await verifyOwn(storage, caller, record);
  return store(storage, caller, {
    ...record,
    item,
    place: (trx, last) => placementOf(storage, trx, caller, item, last),
  });
}

export function commitFile(storage: Storage, caller: Caller, input: StorageInput<"commit">): Promise<{ id: string }> {
  return storeOwn(storage, caller, { kind: "file", ...input });
}

export function createFolder(
  storage: Storage,
  caller: Caller,
  input: StorageInput<"createFolder">,
): Promise<{ id: string }> {
  return storeOwn(storage, caller, { kind: "folder", ...input });
}

/** Stores an upload to a file request, as a private file of the request's owner. */
export async function deliverFile(
  storage: Storage,
  guest: Guest,
  input: StorageInput<"deliver">,
): Promise<{ id: string }> {
  const record = { kind: "file" as const, ...input };
  const item = await verifyItem(record, storage.authorities.descriptors);
  if (item.header.sender.certificate || !sameAccount(item.header.owner, guest.account))
    throw new PolysealError("forged-sender", "The header was not made for this file request.");
  return store(storage, guest, {
    ...record,
    item,
    place: async () => ({ ...NOWHERE, policy: null, contributors: null }),
  });
}
