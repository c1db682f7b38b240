// npm runs this before it packs, and when it installs from git. It builds all that the package ships.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build, install, ROOT } from "./steps.mjs";

// It runs at the end of `npm ci` too. When that is our own, the command that started it builds what it needs.
if (!process.env.POLYSEAL_INSTALLING) {
  // Under `npm install -g` these would send the build tools to the global folder.
  for (const name of Object.keys(process.env))
    if (/^npm_config_(global|prefix|location|dry_run)$/i.test(name)) delete process.env[name];
  if (!existsSync(join(ROOT, "node_modules", "turbo"))) install();
  // A build that comes from the cache leaves the files of earlier ones beside it, and those must not ship.
  for (const app of ["cli", "web"]) rmSync(join(ROOT, "apps", app, "dist"), { recursive: true, force: true });
  build();
  await import("./build-sdk.mjs");
}
