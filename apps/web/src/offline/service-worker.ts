// Keeps the app for when its server is down, and turns a stream from the worker into a download. It sees no key.

import { dropOlderApps, freshOrKept, keepApp, keptOrFresh } from "./app-cache.ts";
import { DOWNLOAD_PATH, type Offer } from "./messages.ts";
import { downloadOf } from "./saver.ts";

interface LastingEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

/** The part of a service worker's global scope that is used here. TypeScript cannot load its library beside the DOM's. */
interface Scope {
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
  addEventListener(
    type: "install",
    listener: (event: LastingEvent & { addRoutes?(rule: object): Promise<void> }) => void,
  ): void;
  addEventListener(type: "activate", listener: (event: LastingEvent) => void): void;
  addEventListener(type: "message", listener: (event: MessageEvent<Offer | "alive">) => void): void;
  addEventListener(
    type: "fetch",
    listener: (event: Event & { request: Request; respondWith(response: Response | Promise<Response>): void }) => void,
  ): void;
}

const scope = self as unknown as Scope;
const offers = new Map<string, { offer: Offer; port: MessagePort }>();

scope.addEventListener("install", (event) => {
  // Where the browser can, calls to servers skip this worker, which would only copy their bodies.
  const urlPattern = { protocol: "*", hostname: "*", port: "*", pathname: "/v1/*" };
  const direct = event.addRoutes?.({ condition: { urlPattern }, source: "network" }).catch(() => undefined);
  event.waitUntil(Promise.all([direct, keepApp().then(() => scope.skipWaiting())]));
});

scope.addEventListener("activate", (event) => event.waitUntil(dropOlderApps().then(() => scope.clients.claim())));

// "alive" needs no answer: any message keeps the browser from stopping this worker in mid-download.
scope.addEventListener("message", ({ data: offer, ports: [port, ready] }) => {
  if (offer === "alive" || !port) return;
  offers.set(offer.path, { offer, port });
  ready?.postMessage(null);
});

function answer(request: Request, path: string): Response | Promise<Response> | undefined {
  if (path.startsWith(DOWNLOAD_PATH)) {
    const offered = offers.get(path);
    offers.delete(path);
    return offered ? downloadOf(offered.offer, offered.port) : new Response(null, { status: 204 });
  }
  if (request.mode === "navigate")
    return /^\/(v1|oidc|scim|healthz|assets)\b/.test(path) ? undefined : freshOrKept(request, "/");
  if (request.destination === "worker") return freshOrKept(request, path);
  return path.startsWith("/assets/") || path === "/icon.svg" ? keptOrFresh(request) : undefined;
}

scope.addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  const response = request.method === "GET" && origin === location.origin ? answer(request, pathname) : undefined;
  if (response) event.respondWith(response);
  // Chromium ignores the rule above for a worker's requests, and hands this one a copy of each piece of an upload. Unread, it
  // stays until a collection that nothing here would start. The request itself still goes out from its own source.
  else if (pathname.startsWith("/v1/")) void request.body?.cancel().catch(() => undefined);
});
