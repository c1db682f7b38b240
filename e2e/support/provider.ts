import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

export const CLIENT = { client_id: "polyseal", client_secret: "a secret that no page shows" };

// The library's own page loads a font from another site.
const FORM = `<!doctype html><title>Provider</title><form method="post">
<label>Account <input name="account"></label><button>Sign in</button><button name="refuse">Refuse</button></form>`;

/** A real OpenID provider for one authority. `accounts` has each subject's claims. */
export async function startProvider(authority, accounts) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [`${authority.url}/oidc/callback`] }],
    claims: { email: ["email", "email_verified"], profile: ["groups", "department"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });
  const serve = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return serve(request, response);
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(FORM);
    const form = new URLSearchParams(await text(request));
    if (form.has("refuse")) return provider.interactionFinished(request, response, { error: "access_denied" });
    const login = { accountId: form.get("account") };
    const grant = new provider.Grant({ ...login, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, { login, consent: { grantId: await grant.save() } });
  });
  return { issuer, close: () => server.close().closeAllConnections() };
}
