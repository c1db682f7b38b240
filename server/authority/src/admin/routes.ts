import { type Bytes, formatSize, PolysealError, parseGlobalId } from "@polyseal/primitives";
import {
  fetchDescriptor,
  MAX_WEB_IMPORT_BYTES,
  parseAddress,
  type Route,
  adminRoutes as routes,
  warrantRoute,
} from "@polyseal/protocol";
import { answer } from "@polyseal/server-common";
import express, { type Request, type Router } from "express";
import { verifyAudit } from "../audit/read.ts";
import type { Authority } from "../authority.ts";
import { change } from "../change.ts";
import { addPartner, removePartner } from "../descriptor/federation.ts";
import { removeDevice } from "../devices/devices.ts";
import { invite } from "../devices/invitations.ts";
import type { Importer } from "../directory/importer.ts";
import { mapLogin, resetLogin, setProvider } from "../login/settings.ts";
import { mailInvitation, setMail } from "../mail/mail.ts";
import { define } from "../people/catalogue.ts";
import { grantIn, revokeIn } from "../people/grants.ts";
import { decideRequest } from "../people/requests.ts";
import { createScimToken, revokeScimToken } from "../scim/tokens.ts";
import { settingsOf } from "../settings/view.ts";
import { actingForAdmin, setAdmin, setAllActive } from "./admins.ts";
import { auditPage, overviewOf, peoplePage } from "./views.ts";
import { issueWarrant } from "./warrants.ts";

function withinLimit<Input extends { file: Bytes }>(input: Input): Input {
  if (input.file.length <= MAX_WEB_IMPORT_BYTES) return input;
  throw new PolysealError(
    "limit-exceeded",
    `The web takes a file of up to ${formatSize(MAX_WEB_IMPORT_BYTES)}. Use "polyseal authority import".`,
  );
}

export function adminApi(
  authority: Authority,
  deviceOf: (request: Request) => Promise<string>,
  importer: Importer,
): Router {
  const api = express.Router();
  /** The only way to add a route here, so that none can be added without the check. */
  const admit = <I, O>(route: Route<I, O>, work: (admin: Authority, input: I, device: string) => Promise<O>): void =>
    answer(api, route, async (input, request) => {
      const device = await deviceOf(request);
      return work(await actingForAdmin(authority, device), input, device);
    });
  const act = <I>(
    route: Route<I, Record<string, never>>,
    work: (admin: Authority, input: I) => Promise<unknown>,
  ): void => admit(route, (admin, input) => work(admin, input).then(() => ({})));

  admit(warrantRoute, async (admin, input, device) => ({ warrant: await issueWarrant(admin, device, input) }));
  admit(routes.overview, overviewOf);
  admit(routes.people, peoplePage);
  admit(routes.audit, auditPage);
  admit(routes.verifyAudit, async (admin) => ({ entries: await verifyAudit(admin) }));
  act(routes.grant, (admin, { people, attributes, until }) =>
    change(admin, async (step) => {
      for (const id of people) await grantIn(step, parseGlobalId(id), attributes, until);
    }),
  );
  act(routes.revoke, (admin, { people, attributes }) =>
    change(admin, async (step) => {
      for (const id of people) await revokeIn(step, parseGlobalId(id), attributes);
    }),
  );
  act(routes.setActive, (admin, { people, active }) => setAllActive(admin, people, active));
  act(routes.setAdmin, (admin, input) => setAdmin(admin, input.id, input.admin));
  admit(routes.invite, async (admin, { id }) => ({ link: await invite(admin, id) }));
  act(routes.removeDevice, (admin, { device }) => removeDevice(admin, device));
  act(routes.decide, (admin, { request, attribute }) => decideRequest(admin, request, attribute));
  act(routes.define, (admin, { definition }) => define(admin, definition));
  admit(routes.previewPartner, async (_admin, input) => {
    const address = parseAddress(input.address);
    return { ...address, name: (await fetchDescriptor(address)).descriptor.name };
  });
  admit(routes.addPartner, (admin, { address }) => addPartner(admin, address));
  act(routes.removePartner, (admin, { name }) => removePartner(admin, name));
  admit(routes.settings, settingsOf);
  act(routes.setProvider, (admin, { provider, secret }) => setProvider(admin, provider, secret));
  act(routes.mapLogin, (admin, { login, id }) => mapLogin(admin, login, id));
  act(routes.resetLogin, (admin, { id }) => resetLogin(admin, id));
  admit(routes.createScimToken, async (admin, { name }) => ({ token: await createScimToken(admin, name) }));
  act(routes.revokeScimToken, (admin, { name }) => revokeScimToken(admin, name));
  act(routes.setMail, (admin, { mail, secret }) => setMail(admin, mail, secret));
  act(routes.mailInvitation, (admin, { id }) => mailInvitation(admin, id));
  admit(routes.importColumns, (admin, input) => importer.run("importColumns", admin, withinLimit(input)));
  admit(routes.importPeople, (admin, input) => importer.run("importPeople", admin, withinLimit(input)));
  return api;
}
