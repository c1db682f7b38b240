// Installs the product as a user would, outside the checkout, and uses it from there.

import { execFile, spawn } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "../support/people.ts";
import { freePorts, ROOT, stop, waitUntilHealthy } from "../support/program.ts";

const dir = mkdtempSync(join(tmpdir(), "polyseal-package-"));
const source = join(dir, "source");
const running = [];
// Nothing of the npm that runs these tests, or of the checkout's tools, may help the installed package along.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package_|lifecycle_|config_local_prefix)/i.test(name)),
  ),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.startsWith(ROOT))
    .join(":"),
  npm_config_better_sqlite3_local_prebuilds: dir,
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};
const run = async (cwd, command, ...args) =>
  (
    await promisify(execFile)(command, args, {
      cwd,
      env: { ...env, POLYSEAL_HOME: join(cwd, "home") },
      maxBuffer: 2 ** 26,
    }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    })
  ).stdout.trim();
const isNpm11 = async () => Number.parseInt(await run(dir, "npm", "--version"), 10) >= 11;
const npm = async (cwd, ...args) =>
  (await isNpm11()) ? run(cwd, "npm", ...args) : run(cwd, "npx", "--yes", "npm@11.19.1", ...args);

test.beforeAll(async () => {
  // SQLite's install script takes a prebuilt binary if there is one. It is given the checkout's, and so compiles nothing.
  const sqlite = join(ROOT, "node_modules/better-sqlite3");
  const { version } = JSON.parse(readFileSync(join(sqlite, "package.json"), "utf8"));
  const prebuilt = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await run(sqlite, "tar", "czf", join(dir, prebuilt), "build/Release/better_sqlite3.node");

  // A fresh repository with the working tree's files, so that what is not committed yet is tested too.
  for (const file of (await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split(
    "\0",
  ))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(source, file));
  await run(source, "git", "init", "-q");
  await run(source, "git", "add", ".");
  await run(
    source,
    "git",
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@h.example",
    "-c",
    "commit.gpgsign=false",
    "commit",
    "-qm",
    "All",
  );
});

test.afterAll(async () => {
  await Promise.all(running.map((child) => stop(child)));
  rmSync(dir, { recursive: true, force: true });
});

/** Installs into an empty folder, starts the demo, opens its page, and sends a file up and back. */
async function installAndUse(spec, page) {
  const home = mkdtempSync(join(dir, "project-"));
  writeFileSync(join(home, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await npm(home, "install", spec);
  const program = join(home, "node_modules/.bin/polyseal");
  const port = await freePorts(4);
  const url = `http://127.0.0.1:${port}`;
  running.push(spawn(program, ["demo", "--dir", "demo", "--port", String(port)], { cwd: home, env, stdio: "ignore" }));
  await waitUntilHealthy(url, running.at(-1));
  await page.goto(url);
  await page.getByRole("button", { name: "Ana opens a file" }).click();
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("INTERIM RESULTS");

  const invite = (id) =>
    run(home, program, "authority", "invite", id, "--dir", join(home, "demo", `port-${port}`, "hospital.example"));
  await run(home, program, "join", await invite("new@hospital.example"));
  writeFileSync(join(home, "up.txt"), "There and back");
  const id = await run(home, program, "put", "up.txt", "-p", "doctor@hospital.example");
  expect(await run(home, program, "get", id, "-o", "-")).toBe("There and back");
  return { home, url, invite };
}

const PAGE = `
import { Polyseal, sourceOf } from "polyseal";
import { BrowserProfile, useWorkers } from "polyseal/browser";

useWorkers(2);
Object.assign(window, {
  async share(invitation: string): Promise<string> {
    const polyseal = new Polyseal(new BrowserProfile("sdk"));
    await polyseal.join(invitation);
    const policy = Array.from({ length: 60 }, (_, i) => "a" + i + "@hospital.example").join(" or ");
    const file = { metadata: { name: "a", type: "", modified: 1 }, source: sourceOf(new TextEncoder().encode("Bundled")) };
    const [stored] = await polyseal.put([file], { policy, allowUnknown: true });
    // @ts-expect-error An id is text, and the types must know it.
    stored.id satisfies number;
    return new Response((await polyseal.get(stored.id)).read()).text();
  },
});`;

const WORKERS = `
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { CHUNK_WORKER } from "polyseal/node";

const capsules = new Worker(new URL("crypto-worker.js", CHUNK_WORKER));
const chunks = new Worker(CHUNK_WORKER);
await once(chunks, "online");
console.log(...(await once(capsules, "message")));
await Promise.all([capsules.terminate(), chunks.terminate()]);`;

test("the tarball gives the program, and the SDK with types, in Node and in a bundler", async ({ visitor }) => {
  const tarball = (await npm(source, "pack", "--pack-destination", dir)).split("\n").at(-1);
  const page = await visitor();
  const { home, url, invite } = await installAndUse(join(dir, tarball), page);

  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/sdk.md"), "utf8"));
  expect(example.trim().split("\n").length).toBeLessThanOrEqual(20);
  const files = {
    "share.mjs": example,
    "workers.mjs": WORKERS,
    "page.ts": PAGE,
    "index.html": '<script type="module" src="./page.ts"></script>',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  expect(await run(home, "node", "share.mjs", await invite("node@hospital.example"))).toBe("note.txt: Interim results");
  expect(await run(home, "node", "workers.mjs")).toBe("ready");

  const tool = (name, ...args) => run(home, join(ROOT, "node_modules/.bin", name), ...args);
  const strict = ["--noEmit", "--strict", "--target", "es2023", "--allowJs", "--checkJs"];
  await tool(
    "tsc",
    ...strict,
    "--module",
    "nodenext",
    "--typeRoots",
    join(ROOT, "node_modules/@types"),
    "--types",
    "node",
    "share.mjs",
  );
  await tool("tsc", ...strict, "--module", "preserve", "page.ts");

  // Servers answer only an authority's own origin, so the bundle goes among the files that the demo's authority serves.
  await tool("vite", "build", "--base", "/sdk/", "--outDir", "node_modules/polyseal/apps/cli/dist/web/demo/sdk");
  const bundled = await visitor();
  await bundled.addInitScript(() => {
    window.Worker = class extends Worker {
      constructor(...args) {
        super(...args);
        this.addEventListener("message", ({ data }) => {
          window.heard ??= data;
        });
      }
    };
  });
  await bundled.goto(`${url}/sdk/index.html`);
  expect(await bundled.evaluate((link) => window.share(link), await invite("page@hospital.example"))).toBe("Bundled");
  await bundled.waitForFunction(() => window.heard === "ready");
});

test("a git URL gives the program", async ({ visitor }) => {
  await installAndUse(`git+file://${source}`, await visitor());
});
