import { join } from "node:path";
import { findChromium, installChromium } from "./chromium.mjs";
import { awsEnvironment, startServices } from "./services.mjs";
import { build, handOver, install, PROGRAM, ROOT } from "./steps.mjs";

install();
installChromium();
build();
// Only storage's benchmarks need the services, and those are left out of a quick run.
const args = process.argv.slice(2);
const names = args.filter((argument) => !argument.startsWith("-"));
const needsServices =
  names.length > 0
    ? names.some((name) => name.startsWith("storage"))
    : !args.some((flag) => /^--(quick|help)$/.test(flag));
if (needsServices) Object.assign(process.env, await startServices());
Object.assign(process.env, awsEnvironment());
const found = ["--program", PROGRAM, "--chromium", findChromium() ?? ""];
handOver([join(ROOT, "packages/bench/dist/main.js"), ...found, ...args]);
