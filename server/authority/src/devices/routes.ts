import { type Route, deviceRoutes as routes } from "@polyseal/protocol";
import { answer } from "@polyseal/server-common";
import express, { type Request, type Router } from "express";
import type { Authority } from "../authority.ts";
import { historiesOf, postReplacement, putHistory } from "./carried.ts";
import { admittedDevice, type Device, ownDevice, removeDevice, signOut } from "./devices.ts";
import { vouch } from "./invitations.ts";
import { LinkRelay } from "./relay.ts";

export function deviceApi(authority: Authority, deviceOf: (request: Request) => Promise<string>): Router {
  const api = express.Router();
  const relay = new LinkRelay(authority.now);
  const admit = <I, O>(route: Route<I, O>, work: (self: Authority, device: Device, input: I) => Promise<O>): void =>
    answer(api, route, async (input, request) => {
      const device = await admittedDevice(authority, authority.db, await deviceOf(request));
      return work({ ...authority, actor: device.person }, device, input);
    });

  answer(api, routes.openLink, async () => relay.open());
  answer(api, routes.newcomerTurn, async ({ secret, ...turn }) => ({ message: await relay.asNewcomer(secret, turn) }));
  admit(routes.sponsorTurn, async (_self, { id }, turn) => ({ message: await relay.asSponsor(id, turn) }));
  admit(routes.vouch, async (self, sponsor, { device }) => ({ secret: await vouch(self, sponsor, device) }));
  admit(routes.remove, async (self, caller, { device }) => {
    await removeDevice(self, (await ownDevice(self.db, caller, device)).id);
    return {};
  });
  admit(routes.signOut, (self, device) => signOut(self, device).then(() => ({})));
  admit(routes.postReplacement, (self, from, { to, replacement }) =>
    postReplacement(self, from, to, replacement).then(() => ({})),
  );
  admit(routes.putHistory, (self, device, { id, history }) => putHistory(self, device, id, history).then(() => ({})));
  admit(routes.histories, async ({ db }, { person }) => ({ histories: await historiesOf(db, person) }));
  return api;
}
