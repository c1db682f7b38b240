import express, { type Router } from "express";
import * as z from "zod";
import { HOSPITAL, PEOPLE } from "./cast.ts";
import type { Federation } from "./federation.ts";

const invitationRequest = z.object({ id: z.string(), organisation: z.string() });

/** What only the demo has. It hands out invitations to anyone, so it answers no page but its own. */
export function demoRoutes(federation: Federation, isReady: () => boolean): Router {
  const { url, fingerprint } = federation.authority(HOSPITAL);
  const router = express.Router();

  router.get("/healthz", (_request, response, next) =>
    isReady() ? next() : void response.status(503).send("starting\n"),
  );
  // A keyring belongs to an origin, so `localhost` would be another, empty, one that no partner lets in.
  router.get("/", (request, response, next) => (request.host === new URL(url).host ? next() : response.redirect(url)));
  router.use("/demo", (request, response, next) => {
    const isOwnPage = request.host === new URL(url).host && (request.get("origin") ?? url) === url;
    if (isOwnPage && isReady()) next();
    else response.sendStatus(isOwnPage ? 503 : 403);
  });

  router.get("/demo/cast", (_request, response) => {
    const people = PEOPLE.map(({ grants, ...person }) => ({ ...person, organisations: grants.map(([name]) => name) }));
    response.json({ instance: fingerprint.slice(0, 12), people, tourFile: federation.tourFile });
  });
  router.post("/demo/invitation", express.json(), async (request, response) => {
    const wanted = invitationRequest.safeParse(request.body).data;
    const person = PEOPLE.find(({ id }) => id === wanted?.id);
    const [name] = person?.grants.find(([organisation]) => organisation === wanted?.organisation) ?? [];
    if (person && name) response.json({ link: await federation.invitation(person, name) });
    else response.sendStatus(404);
  });
  router.post("/demo/sealed-sample", async (_request, response) => {
    response
      .type("application/octet-stream")
      .send(Buffer.from(await new Response(await federation.sealedSample()).arrayBuffer()));
  });
  router.post(
    "/demo/revoke",
    async (_request, response) => void response.json({ file: await federation.revokeAndShare() }),
  );
  router.post("/demo/restore", async (_request, response) => {
    await federation.restore();
    response.json({});
  });
  return router;
}
