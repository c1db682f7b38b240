import { analysis } from "./analysis.ts";
import { capsules } from "./capsules.ts";
import { directory } from "./directory.ts";
import { runBenchmarks } from "./harness/command.ts";
import { issuing } from "./issuing.ts";
import { largeFile } from "./large-file.ts";

// biome-ignore format: one benchmark to a line
await runBenchmarks([
  capsules,
  largeFile,
  analysis,
  directory,
  issuing,
]);
