import { conform } from "@polyseal/primitives";
import { BLOB_PATH, idSchema, REQUEST_TOKEN_PREFIX, type Route, storageRoutes as routes } from "@polyseal/protocol";
import { answer, bearerToken, createApp } from "@polyseal/server-common";
import express, { type Express, type Request } from "express";
import { type Caller, callerOf, signIn } from "./gate/callers.ts";
import { listDownloads, serveBlob } from "./items/downloads.ts";
import { LINK_PAGE_CSP, linkPage } from "./items/link-page.ts";
import { listItems, readItem, usageOf } from "./items/read.ts";
import { reviseItem, setExpiry } from "./items/revise.ts";
import { moveToTrash, purge, restoreFromTrash } from "./items/trash.ts";
import { commitFile, createFolder, deliverFile } from "./items/write.ts";
import { closeRequest, describeRequest, type Guest, guestOf, listRequests, openRequest } from "./requests/requests.ts";
import type { Storage } from "./storage.ts";
import { tusRoutes } from "./uploads/tus.ts";
import type { Uploader } from "./uploads/uploads.ts";

export function createStorageApp(storage: Storage): Express {
  const caller = async (request: Request): Promise<Caller> =>
    callerOf(storage, await storage.sessions.subjectOf(request));
  const api = express.Router();

  answer(api, routes.signIn, async ({ proof, home, credentials }) => ({
    token: await signIn(storage, proof, home, credentials),
  }));
  /** Adds a route for anyone signed in. */
  const signedIn = <I, O>(route: Route<I, O>, act: (storage: Storage, caller: Caller, input: I) => Promise<O>): void =>
    answer(api, route, async (input, request) => act(storage, await caller(request), input));
  const guest = (request: Request): Promise<Guest> => guestOf(storage, bearerToken(request.headers.authorization));
  const uploader = (request: Request): Promise<Uploader> =>
    bearerToken(request.headers.authorization).startsWith(REQUEST_TOKEN_PREFIX) ? guest(request) : caller(request);

  signedIn(routes.list, listItems);
  signedIn(routes.item, readItem);
  signedIn(routes.commit, commitFile);
  signedIn(routes.createFolder, createFolder);
  signedIn(routes.revise, reviseItem);
  signedIn(routes.trash, moveToTrash);
  signedIn(routes.restore, restoreFromTrash);
  signedIn(routes.purge, purge);
  signedIn(routes.setExpiry, setExpiry);
  signedIn(routes.downloads, listDownloads);
  signedIn(routes.usage, usageOf);
  signedIn(routes.requests, listRequests);
  signedIn(routes.openRequest, openRequest);
  signedIn(routes.closeRequest, closeRequest);
  answer(api, routes.previewRequest, async (_input, request) => describeRequest(await guest(request)));
  answer(api, routes.deliver, async (input, request) => deliverFile(storage, await guest(request), input));
  api.get(BLOB_PATH, (request, response) => serveBlob(storage, request, response));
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
    routers: [api, tusRoutes(storage, uploader)],
  });
}
