import type { IncomingMessage } from "node:http";
import { PolysealError, present } from "@polyseal/primitives";
import { UPLOADS_PATH } from "@polyseal/protocol";
import { errorResponse } from "@polyseal/server-common";
import { Server } from "@tus/server";
import express, { type Request, type Router } from "express";
import type { Storage } from "../storage.ts";
import { discardUpload, ownUpload, reserveUpload, type Uploader } from "./uploads.ts";

/** Resumable uploads. Each request is authorised here, and tus is then told which upload it concerns. */
export function tusRoutes(storage: Storage, uploaderOf: (request: Request) => Promise<Uploader>): Router {
  // Left to itself, tus reads an id from the end of the whole URL, query and all, which need not be the one authorised.
  const authorised = new WeakMap<object, string>();
  const idOf = (request: { runtime?: { node?: { req: object } } }): string =>
    present(authorised.get(present(request.runtime?.node).req));

  const tus = new Server({
    path: UPLOADS_PATH,
    datastore: storage.blobs.tusStore,
    relativeLocation: true,
    allowedOrigins: (origin) => storage.authorities.allowsOrigin(origin),
    namingFunction: idOf,
    getFileIdFromRequest: idOf,
    // Metadata would be stored as it came, and a careless client would put the file's name there.
    onUploadCreate: async () => ({ metadata: {} }),
    onResponseError: (_request, error) => {
      if ("status_code" in error) return { status_code: error.status_code, body: tusErrorBody(error) };
      const { status, body } = errorResponse(error, storage.log);
      return { status_code: status, body };
    },
  });
  const pass = (id: string, request: IncomingMessage, response: express.Response): Promise<void> => {
    authorised.set(request, id);
    return tus.handle(request, response);
  };
  const ownId = async (request: Request): Promise<string> =>
    (await ownUpload(storage, await uploaderOf(request), String(request.params.id))).id;

  const router = express.Router();
  router.post(UPLOADS_PATH, async (request, response) => {
    const uploader = await uploaderOf(request);
    const length = request.get("Upload-Length") ?? "";
    if (!/^\d{1,15}$/.test(length)) throw new PolysealError("bad-input", "An upload must state its Upload-Length.");
    const id = await reserveUpload(storage, uploader, Number(length));
    await pass(id, request, response);
    if (response.statusCode !== 201) await discardUpload(storage, id);
  });
  router.head(`${UPLOADS_PATH}/:id`, async (request, response) => pass(await ownId(request), request, response));
  router.patch(`${UPLOADS_PATH}/:id`, async (request, response) => pass(await ownId(request), request, response));
  router.delete(`${UPLOADS_PATH}/:id`, async (request, response) => {
    await discardUpload(storage, await ownId(request));
    response.status(204).set("Tus-Resumable", "1.0.0").end();
  });
  return router;
}

function tusErrorBody({ status_code: status, body }: { status_code: number; body: string }): string {
  const code =
    status === 409
      ? "conflict"
      : status === 404 || status === 410
        ? "not-found"
        : status >= 500
          ? "internal"
          : "bad-input";
  return JSON.stringify({ code, message: `The upload failed: ${body.trim()}.` });
}
