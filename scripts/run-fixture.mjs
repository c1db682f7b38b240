// Runs a test-only TypeScript program, such as the fuzzer. Node 20 cannot run TypeScript by itself.

import { basename, join } from "node:path";
import { handOver, install, ROOT } from "./steps.mjs";

const [entry = "", ...args] = process.argv.slice(2);
install();
const { build } = await import("esbuild");
const outfile = join(ROOT, "node_modules", ".cache", `${basename(entry, ".ts")}.mjs`);
await build({
  entryPoints: [join(ROOT, entry)],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
});
handOver([outfile, ...args]);
