import { equalBytes, formatSize, PolysealError, randomBytes, toHex } from "@polyseal/primitives";
import { type Account, layoutOf, type Seal } from "@polyseal/protocol";
import { ownerColumns } from "../gate/callers.ts";
import { chargeRequest } from "../requests/requests.ts";
import type { Db, Tables } from "../schema.ts";
import type { Storage } from "../storage.ts";

const UPLOAD_LIFETIME = 7 * 24 * 3600_000;

type Upload = Tables["uploads"];
type Payer = Pick<Upload, "owner_id" | "owner_home"> & Partial<Pick<Upload, "request">>;

/** An account's own device, or someone who holds a link to one of its file requests. */
export interface Uploader {
  account: Account;
  request?: string;
}

export const payerOf = (uploader: Uploader): Required<Payer> => ({
  ...ownerColumns(uploader),
  request: uploader.request ?? null,
});

/** Adds to what an account uses, or takes from it. Call inside a transaction. Fails with `quota-exceeded`. */
export async function charge(
  { limits }: Storage,
  trx: Db,
  { owner_id, owner_home, request }: Payer,
  bytes: number,
  { mayPass = false } = {},
): Promise<void> {
  if (request) await chargeRequest(trx, request, bytes);
  const { used } = await trx
    .insertInto("accounts")
    .values({ owner_id, owner_home, used: bytes })
    .onConflict((conflict) =>
      conflict.columns(["owner_id", "owner_home"]).doUpdateSet((eb) => ({ used: eb("accounts.used", "+", bytes) })),
    )
    .returning("used")
    .executeTakeFirstOrThrow();
  if (bytes > 0 && !mayPass && used > limits.quota) {
    throw new PolysealError(
      "quota-exceeded",
      request
        ? "The person who asked for these files has no room left for them."
        : `This would pass your storage limit of ${formatSize(limits.quota)}, of which ${formatSize(used - bytes)} is in use.`,
    );
  }
}

/** Sets room aside for a blob, and gives its id. */
export async function reserveUpload(storage: Storage, uploader: Uploader, size: number): Promise<string> {
  const { maxFileSize } = storage.limits;
  if (size > layoutOf(maxFileSize).blobSize) {
    throw new PolysealError(
      "limit-exceeded",
      `The file is larger than this storage's limit of ${formatSize(maxFileSize)}.`,
    );
  }
  const upload = { id: toHex(randomBytes(20)), ...payerOf(uploader), size, created: storage.now() };
  await storage.db.transaction().execute(async (trx) => {
    await charge(storage, trx, upload, size);
    await trx.insertInto("uploads").values(upload).execute();
  });
  return upload.id;
}

function noSuchUpload(): PolysealError {
  return new PolysealError("not-found", "You have no such upload in progress.");
}

export async function ownUpload({ db }: Storage, uploader: Uploader, id: string): Promise<Upload> {
  const upload = await db
    .selectFrom("uploads")
    .selectAll()
    .where((eb) => eb.and({ id, ...ownerColumns(uploader) }))
    .executeTakeFirst();
  if (!upload || upload.request !== (uploader.request ?? null)) throw noSuchUpload();
  return upload;
}

/** Checks that the upload is whole and is the blob that the seal describes, and syncs it. Gives its size. */
export async function finishedUpload(storage: Storage, uploader: Uploader, id: string, seal: Seal): Promise<number> {
  const { size } = await ownUpload(storage, uploader, id);
  const { blobSize, hashesAt } = layoutOf(seal.length);
  if (size !== blobSize || (await storage.blobs.received(id)) !== blobSize) {
    throw new PolysealError("bad-length", "The upload is not finished, or is not the size that its seal states.");
  }
  if (!equalBytes(await storage.blobs.digestFrom(id, hashesAt), seal.hashes)) {
    throw new PolysealError("bad-chunk", "The upload is not the one that its seal describes.");
  }
  await storage.blobs.syncDirectory();
  return size;
}

/** Whoever deletes the row owns the blob, so a commit and a cancel that race cannot both win. */
export async function claimUpload(trx: Db, id: string): Promise<Upload> {
  const upload = await trx.deleteFrom("uploads").where("id", "=", id).returningAll().executeTakeFirst();
  if (!upload) throw noSuchUpload();
  return upload;
}

export async function discardUpload(storage: Storage, id: string): Promise<void> {
  await storage.db.transaction().execute(async (trx) => {
    const upload = await claimUpload(trx, id);
    await charge(storage, trx, upload, -upload.size);
  });
  await storage.blobs.remove(id);
}

/** Frees the room of uploads that were started a week ago and never committed. */
export async function discardAbandoned(storage: Storage): Promise<void> {
  const old = await storage.db
    .selectFrom("uploads")
    .select("id")
    .where("created", "<", storage.now() - UPLOAD_LIFETIME)
    .execute();
  for (const { id } of old) await discardUpload(storage, id);
}
