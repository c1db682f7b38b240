import { join } from "node:path";
import { build, handOver, install, PROGRAM, ROOT } from "./steps.mjs";

install();
build();
handOver([join(ROOT, "packages/bench/dist/bench.cjs"), "--program", PROGRAM, ...process.argv.slice(2)]);
