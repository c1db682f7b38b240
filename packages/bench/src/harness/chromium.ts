import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import type { Browser } from "@playwright/test";
import type { Run } from "./benchmark.ts";

export const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
];

export async function withChromium<T>(run: Run, work: (browser: Browser) => Promise<T>): Promise<T> {
  const { chromium } = await import("@playwright/test");
  const browser = await chromium.launch({ executablePath: run.chromium, args: QUIET });
  return work(browser).finally(() => browser.close());
}

/** Calls `measure` of the module NAME.page.ts in an empty page. Input and figures cross as JSON. */
export async function measureInPage<Figures>(run: Run, name: string, input: unknown): Promise<Figures> {
  const server = createServer(async ({ url = "/" }, response) => {
    // Only an isolated page has a clock finer than 0.1 ms.
    response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
    response.setHeader("Cross-Origin-Embedder-Policy", "require-corp");
    const script = await readFile(new URL(`./pages/${basename(url)}`, import.meta.url)).catch(() => undefined);
    response.setHeader("Content-Type", script ? "text/javascript" : "text/html");
    response.end(script ?? "<!doctype html><meta charset=utf-8>");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return withChromium(run, async (browser) => {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    return page.evaluate<Figures>(`import("/${name}.page.js").then((page) => page.measure(${JSON.stringify(input)}))`);
  }).finally(() => server.close());
}
