import { pipeline } from "node:stream/promises";
import { conform, PolysealError, toHex } from "@polyseal/primitives";
import { blobRequestSchema, type Download, hashesIn, MAX_DOWNLOADS_SHOWN } from "@polyseal/protocol";
import type { Request, Response } from "express";
import { type Caller, callerOf, stillCounts } from "../gate/callers.ts";
import type { Storage } from "../storage.ts";
import { isOwner, ownItem } from "./ownership.ts";
import { admittedItem, readVersion } from "./read.ts";

const RECHECK_INTERVAL = 1000;
const HOUR = 3600_000;

async function sendBlob(
  storage: Storage,
  blob: string,
  size: number,
  request: Request,
  response: Response,
): Promise<void> {
  const ranges = request.range(size);
  if (typeof ranges === "number" || (ranges && ranges.length !== 1))
    throw new PolysealError("bad-input", "Ask for one range, inside the blob.");
  if ((await storage.blobs.size(blob).catch(() => undefined)) !== size) {
    storage.log.error({ blob }, "a blob is missing or has the wrong size");
    throw new PolysealError("bad-length", "The file is damaged: storage has lost all or part of it.");
  }
  const { start, end } = ranges?.[0] ?? { start: 0, end: size - 1 };
  if (ranges) response.status(206).set("Content-Range", `bytes ${start}-${end}/${size}`);
  response
    .type("application/octet-stream")
    .set({ "Content-Length": String(end - start + 1), "Cache-Control": "no-store" });
  await pipeline(storage.blobs.read(blob, { start, end }), response).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
  });
}

/** Any range counts, or a reader could keep out of the list by how they ask. */
async function noteDownload({ db, now }: Storage, { account }: Caller, item: string, version: number): Promise<void> {
  const time = now();
  await db
    .insertInto("downloads")
    .values({ item, version, reader_id: account.id, reader_home: account.home, hour: Math.floor(time / HOUR), time })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function serveBlob(storage: Storage, request: Request, response: Response): Promise<void> {
  const fields = { ...request.query, ...request.params };
  const { id, version, hashes } = conform(fields, blobRequestSchema, "bad-input", "The request");
  const subject = await storage.sessions.subjectOf(request);
  const caller = callerOf(storage, subject);
  const item = await admittedItem(storage, caller, id);
  const { blob, size, seal } = await readVersion(storage.db, item, version);
  if (!blob) throw new PolysealError("not-found", "A folder has no content of its own.");
  if (hashes && hashes !== toHex(hashesIn(seal)))
    throw new PolysealError("conflict", "The file has just been re-encrypted. Open it again.");
  if (!isOwner(caller, item)) await noteDownload(storage, caller, id, version);
  // A large download may outlast its session, but not its credentials.
  const watch = setInterval(() => stillCounts(storage, subject) || response.destroy(), RECHECK_INTERVAL);
  await sendBlob(storage, blob, size, request, response).finally(() => clearInterval(watch));
}

export async function listDownloads(
  { db }: Storage,
  caller: Caller,
  { id }: { id: string },
): Promise<{ downloads: Download[] }> {
  await ownItem(db, caller, id);
  const downloads = await db
    .selectFrom("downloads")
    .select(["reader_id as id", "reader_home as home", "version", "time"])
    .where("item", "=", id)
    .orderBy("time", "desc")
    .limit(MAX_DOWNLOADS_SHOWN)
    .execute();
  return { downloads };
}
