import { join } from "node:path";
import { build, handOver, install, PROGRAM, ROOT, say } from "./steps.mjs";

install();
say("Building and starting…");
build();
handOver([PROGRAM, "demo", "--dir", join(ROOT, ".demo"), ...process.argv.slice(2)]);
