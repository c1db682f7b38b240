import { join } from "node:path";
import { findChromium, installChromium } from "./chromium.mjs";
import { build, handOver, install, PROGRAM, ROOT } from "./steps.mjs";

install();
installChromium();
build();
const found = ["--program", PROGRAM, "--chromium", findChromium() ?? ""];
handOver([join(ROOT, "packages/bench/dist/main.js"), ...found, ...process.argv.slice(2)]);
