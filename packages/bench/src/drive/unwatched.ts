// A browser that the benchmark can let go of. A debugger keeps a copy of each request and answer, which would be most of
// what a transfer seems to cost.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import type { Page } from "@playwright/test";
import { present } from "@polyseal/primitives";
import type { Run } from "../harness/benchmark.ts";
import { QUIET } from "../harness/chromium.ts";

export interface UnwatchedBrowser {
  downloads: string;
  /** Connects to its one page, and lets go again. */
  visit<T>(work: (page: Page) => Promise<T>): Promise<T>;
  /** The page's title, which can be read without connecting. */
  title(): Promise<string>;
  /** Of all its processes together. */
  residentMib(): Promise<number>;
}

async function portOf(profile: string, browser: ChildProcess): Promise<string> {
  const path = join(profile, "DevToolsActivePort");
  for (; browser.exitCode === null; await setTimeout(100)) {
    const [port, rest] = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    if (port && rest) return port;
  }
  throw new Error("Chromium did not start.");
}

export async function withUnwatchedChromium<T>(
  run: Run,
  dir: string,
  work: (browser: UnwatchedBrowser) => Promise<T>,
): Promise<T> {
  const { chromium } = await import("@playwright/test");
  const [profile, downloads] = [join(dir, "profile"), join(dir, "downloads")];
  for (const folder of [join(profile, "Default"), downloads]) mkdirSync(folder, { recursive: true });
  const preferences = { download: { default_directory: downloads }, safebrowsing: { enabled: false } };
  writeFileSync(join(profile, "Default", "Preferences"), JSON.stringify(preferences));
  const flags = [
    "--headless",
    "--no-first-run",
    "--disable-gpu",
    "--remote-debugging-port=0",
    `--user-data-dir=${profile}`,
  ];
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  // In a group of its own, by which its processes are found.
  const child = spawn(
    run.chromium ?? chromium.executablePath(),
    [...QUIET, ...flags, ...asRoot, "--window-size=1280,900", "about:blank"],
    { detached: true, stdio: "ignore" },
  );
  try {
    const origin = `http://127.0.0.1:${await portOf(profile, child)}`;
    return await work({
      downloads,
      async visit(use) {
        const connection = await chromium.connectOverCDP(origin, { isLocal: true, noDefaults: true });
        return use(present(connection.contexts()[0]?.pages()[0])).finally(() => connection.close());
      },
      async title() {
        const targets = (await (await fetch(`${origin}/json/list`)).json()) as { type: string; title: string }[];
        return targets.find(({ type }) => type === "page")?.title ?? "";
      },
      async residentMib() {
        const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "pgid=,rss="]);
        const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
        return rows.reduce((total, [group, kib = 0]) => total + (group === child.pid ? kib : 0), 0) / 1024;
      },
    });
  } finally {
    if (child.kill()) await once(child, "exit");
  }
}
