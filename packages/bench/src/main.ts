import { analysis } from "./analysis.ts";
import { schemes } from "./baselines/schemes.ts";
import { capsules } from "./capsules/capsules.ts";
import { operations } from "./capsules/operations.ts";
import { scaling } from "./capsules/scaling.ts";
import { tables } from "./capsules/tables.ts";
import { directory } from "./directory.ts";
import { browserFile } from "./files/browser-file.ts";
import { commandLine } from "./files/command-line.ts";
import { largeFile } from "./files/large-file.ts";
import { runBenchmarks } from "./harness/command.ts";
import { issuing } from "./issuing.ts";

// biome-ignore format: one benchmark to a line
await runBenchmarks([
  capsules,
  operations,
  tables,
  scaling,
  schemes,
  commandLine,
  largeFile,
  browserFile,
  analysis,
  directory,
  issuing,
]);
