import { pipeline } from "node:stream/promises";
import { conform, PolysealError } from "@polyseal/primitives";
import { BLOB_PATH, idSchema, storageRoutes as routes } from "@polyseal/protocol";
import { answer, createApp } from "@polyseal/server-common";
import express, { type Express, type Request, type Response } from "express";
import { type Caller, callerOf, signIn, stillCounts } from "./gate/callers.ts";
import { LINK_PAGE_CSP, linkPage } from "./items/link-page.ts";
import { listItems, readItem } from "./items/read.ts";
import { storeItem } from "./items/write.ts";
import type { Storage } from "./storage.ts";
import { tusRoutes } from "./uploads/tus.ts";

const RECHECK_INTERVAL = 1000;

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

export function createStorageApp(storage: Storage): Express {
  const caller = async (request: Request): Promise<Caller> =>
    callerOf(storage, await storage.sessions.subjectOf(request));
  const api = express.Router();

  answer(api, routes.signIn, async ({ proof, home, credentials }) => ({
    token: await signIn(storage, proof, home, credentials),
  }));
  answer(api, routes.list, async ({ before }, request) => listItems(storage, await caller(request), before));
  answer(api, routes.item, async ({ id, version }, request) => readItem(storage, await caller(request), id, version));
  answer(api, routes.commit, async ({ upload, ...record }, request) => ({
    id: await storeItem(storage, await caller(request), { kind: "file", ...record }, upload),
  }));
  answer(api, routes.createFolder, async (record, request) => ({
    id: await storeItem(storage, await caller(request), { kind: "folder", ...record }, null),
  }));
  api.get(BLOB_PATH, async (request, response) => {
    const { id, version } = conform({ ...request.params }, routes.item.input, "bad-input", "The request");
    const subject = await storage.sessions.subjectOf(request);
    const { blob, size } = await readItem(storage, callerOf(storage, subject), id, version);
    if (!blob) throw new PolysealError("not-found", "A folder has no content of its own.");
    // A large download may outlast its session, but not its credentials.
    const watch = setInterval(() => stillCounts(storage, subject) || response.destroy(), RECHECK_INTERVAL);
    await sendBlob(storage, blob, size, request, response).finally(() => clearInterval(watch));
  });
  api.get("/file/:id", (request, response) => {
    const id = conform(request.params.id, idSchema, "not-found", "The link");
    response
      .set("Content-Security-Policy", LINK_PAGE_CSP)
      .type("html")
      .send(linkPage(id, storage.authorities.descriptors));
  });

  return createApp({
    log: storage.log,
    sessions: storage.sessions,
    allowsOrigin: async (origin) => storage.authorities.allowsOrigin(origin),
    routers: [api, tusRoutes(storage, caller)],
  });
}
