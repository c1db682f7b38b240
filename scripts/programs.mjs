import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { run, say } from "./steps.mjs";

/** @param {string[]} names */
export function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/**
 * False where that cannot be done: without apt, or without being root.
 * @param {string} name
 */
export function installFromDebian(name) {
  if (process.getuid?.() !== 0 || !onPath(["apt-get"])) return false;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  run("apt-get", ["update", "-qq"], { env });
  run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", name], { env });
  return true;
}

/** The tests hand our ZIP files to a reader that is not ours. */
export function installUnzip() {
  if (onPath(["unzip", "unzip.exe"]) || installFromDebian("unzip")) return;
  say('The tests need the "unzip" program. Install it, and run them again.');
  process.exit(1);
}
