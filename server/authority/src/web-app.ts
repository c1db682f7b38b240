import express, { type Router } from "express";
import type { Authority } from "./authority.ts";
import { federationOf } from "./descriptor/federation.ts";

/** The app runs this server's code only, and talks to this server, its partners and their storage, and nothing else. */
async function contentSecurityPolicy(authority: Authority): Promise<string> {
  const { partners, storage } = await federationOf(authority);
  return [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "worker-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "font-src 'self'",
    ["connect-src 'self'", ...partners.map(({ url }) => url), ...(storage ? [storage] : [])].join(" "),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** Serves the built web app from `root`. */
export function webApp(authority: Authority, root: string): Router {
  const router = express.Router();
  router.use(async (_request, response, next) => {
    // A worker obeys the policy sent with its own script. Nothing is cached unchecked, so a new partner counts at once.
    response.set({ "Content-Security-Policy": await contentSecurityPolicy(authority), "Cache-Control": "no-cache" });
    next();
  });
  router.use(express.static(root, { index: false, cacheControl: false }));
  router.get(
    [
      "/",
      "/join",
      "/link",
      "/sign-in",
      "/shared",
      "/attributes",
      "/open",
      "/file/:id",
      "/folder/:id",
      "/admin/:organisation/:section",
    ],
    (_request, response) => {
      response.sendFile("index.html", { root, cacheControl: false });
    },
  );
  return router;
}
