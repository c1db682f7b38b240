import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { importFaults } from "./import-rules.mjs";
import { ROOT, say } from "./steps.mjs";

const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
  cwd: ROOT,
  encoding: "utf8",
})
  .split("\0")
  .filter((file) => /\.[cm]?[jt]sx?$/.test(file) && existsSync(join(ROOT, file)));
const faults = files.flatMap((file) => importFaults(file, readFileSync(join(ROOT, file), "utf8")));
faults.forEach(say);
say(`Checked the imports of ${files.length} files: ${faults.length} not allowed.`);
process.exitCode = faults.length > 0 ? 1 : 0;
