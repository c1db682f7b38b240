import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { run, runTool, say } from "./steps.mjs";

/** @param {string[]} names */
function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** The Chromium named by `POLYSEAL_CHROMIUM`, or else one on the PATH. Undefined means Playwright's own. */
export function findChromium() {
  return (
    process.env.POLYSEAL_CHROMIUM || onPath(["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"])
  );
}

export function installChromium() {
  const found = findChromium();
  if (found && existsSync(found)) return;
  if (found) {
    say(`POLYSEAL_CHROMIUM is ${found}, and there is no such file.`);
    process.exit(1);
  }
  say("Installing Chromium for the browser tests.");
  if (process.getuid?.() === 0 && onPath(["apt-get"])) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    run("apt-get", ["update", "-qq"], { env });
    run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", "chromium"], { env });
  } else {
    runTool("playwright", ["install", "chromium"]);
  }
}
