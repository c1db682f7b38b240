// Bundles the command line into dist/, with the built web app beside it.

import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/main.ts", "src/capsule-worker.ts"],
  outdir: "dist",
  bundle: true,
  // The servers load only when one of their commands runs.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["better-sqlite3"],
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
cpSync("../web/dist", "dist/web", { recursive: true });
