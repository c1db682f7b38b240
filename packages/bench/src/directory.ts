import { writeFileSync } from "node:fs";
import type { Benchmark } from "./harness/benchmark.ts";
import { figure, table } from "./harness/markdown.ts";
import { inWorkspace, type Usage } from "./harness/workspace.ts";

interface ImportCost extends Usage {
  people: number;
}

/** Imports into a fresh authority with the real program. Each person gets a choice and a flag. */
function measureImport(program: string, people: number): Promise<ImportCost> {
  return inWorkspace(program, async ({ path, run, measure }) => {
    const rows = Array.from({ length: people }, (_, i) => `person${i}@h.example,Person ${i},Department ${i % 50}\n`);
    writeFileSync(path("people.csv"), `email,name,department\n${rows.join("")}`);
    const dir = ["--dir", path("authority")];
    run("admin", "authority", "init", "--name", "h.example", "--url", "https://h.example", ...dir);
    const mapping = ["--map", "department=department", "--grant", "staff"];
    return { people, ...measure("admin", "authority", "import", path("people.csv"), ...mapping, ...dir) };
  });
}

export const directory: Benchmark<ImportCost[]> = {
  name: "directory",
  async measure({ program, quick }) {
    const costs: ImportCost[] = [];
    for (const people of quick ? [1000] : [10_000, 100_000]) costs.push(await measureImport(program, people));
    return costs;
  },
  report: (costs) =>
    table([
      ["People", "Time", "Peak memory"],
      ...costs.map(({ people, seconds, peakMib }) => [people, `${figure(seconds, 1)} s`, `${figure(peakMib)} MiB`]),
    ]),
};
