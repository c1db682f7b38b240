import { join } from "node:path";
import { findChromium, installChromium } from "./chromium.mjs";
import { awsEnvironment, startServices } from "./services.mjs";
import { build, handOver, install, PROGRAM, ROOT } from "./steps.mjs";

install();
installChromium();
build();
Object.assign(process.env, await startServices());
Object.assign(process.env, awsEnvironment());
const found = ["--program", PROGRAM, "--chromium", findChromium() ?? ""];
handOver([join(ROOT, "packages/bench/dist/main.js"), ...found, ...process.argv.slice(2)]);
