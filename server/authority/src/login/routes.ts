import { hasCode } from "@polyseal/primitives";
import { LOGIN_CALLBACK_PATH, LOGIN_PAGE_PATH, loginRoutes as routes } from "@polyseal/protocol";
import { answer } from "@polyseal/server-common";
import express, { type Router } from "express";
import type { Authority } from "../authority.ts";
import { providerSetting } from "../settings/store.ts";
import { LoginFlow } from "./flow.ts";
import { sendPage } from "./page.ts";

export function loginApi(authority: Authority): Router {
  const { name, fingerprint, url, db } = authority;
  const api = express.Router();
  const flow = new LoginFlow(authority);

  answer(api, routes.welcome, async () => ({
    name,
    fingerprint,
    hasProvider: (await providerSetting.read(db)) !== null,
  }));
  answer(api, routes.start, (login) => flow.start(login));
  answer(api, routes.redeem, async ({ login }) => ({ secret: await flow.redeem(login) }));

  // Whoever arrives here may have followed someone else's link, so it enrols nothing. The code goes on in a fragment,
  // which reaches no server.
  api.get(LOGIN_CALLBACK_PATH, async (request, response) => {
    response.set("Cache-Control", "no-store");
    const fields = new URLSearchParams({ from: url });
    for (const field of ["code", "state", "iss", "error"]) {
      const value = request.query[field];
      if (typeof value === "string") fields.set(field, value);
    }
    try {
      const partner = await flow.destinationOf(fields.get("state") ?? "");
      const href = `${partner?.url ?? url}${LOGIN_PAGE_PATH}#${fields}`;
      if (!partner || !fields.has("code")) return void response.status(303).location(href).end();
      sendPage(response, {
        title: `Continue to ${partner.name}?`,
        paragraphs: [
          `You have signed in to ${name}. Continuing gives your keys from ${name} to the Polyseal app of ${partner.name}, at ${new URL(partner.url).host}.`,
          `Go on only if ${partner.name} is your home organisation, and you started there just now. If not, close this page.`,
        ],
        link: { label: `Continue to ${partner.name}`, href },
      });
    } catch (error) {
      if (!hasCode(error, "login-failed")) throw error;
      const link = { label: "Back to the start", href: url };
      sendPage(response.status(400), { title: "This sign-in cannot be used", paragraphs: [error.message], link });
    }
  });
  return api;
}
