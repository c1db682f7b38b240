import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { present } from "@polyseal/primitives";
import { loadCurve } from "@polyseal/wasm";
import { measureAnalysis } from "./analysis.ts";
import { type Cost, measureCapsules } from "./capsules.ts";
import { type ImportCost, measureImport } from "./directory.ts";
import { measureLargeFile } from "./large-file.ts";

function printTable(rows: (string | number)[][]): void {
  const first = Math.max(...rows.map(([label]) => String(label).length));
  for (const row of rows)
    console.log(row.map((cell, column) => String(cell).padStart(column === 0 ? first : 24)).join(""));
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { program: { type: "string" }, quick: { type: "boolean" }, json: { type: "boolean" } },
  });
  const machine = `Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}`;
  const [rounds, mib] = values.quick ? [5, 128] : [21, 1024];
  await loadCurve();
  const capsules = measureCapsules([1, 4, 12, 100], rounds);
  const analysis = measureAnalysis(5);
  const file = await measureLargeFile(present(values.program), mib);
  const imports: ImportCost[] = [];
  for (const people of values.quick ? [1000, 10_000] : [10_000, 100_000])
    imports.push(await measureImport(present(values.program), people));
  if (values.json)
    return console.log(JSON.stringify({ machine, capsules, analysis, file: { mib, costs: file }, imports }, null, 2));

  const cell = ({ ms, pairings }: Cost): string => `${ms.toFixed(1)} ms = ${pairings.toFixed(1).padStart(5)} P`;
  console.log(
    `${machine}\n\n"and" policies over two authorities, warm, median of ${rounds}. P is one pairing, timed in the same rounds.`,
  );
  printTable([
    ["Rows", "P", "Issue keys", "Seal", "Open, with its check"],
    ...capsules.map(({ rows, pairingMs, issue, seal, open }) => [
      rows,
      `${pairingMs.toFixed(2)} ms`,
      cell(issue),
      cell(seal),
      cell(open),
    ]),
  ]);
  console.log("\nAnalysing a policy of 1,024 rows, median of 5.");
  printTable([
    ["", "Least missing", "Organisations"],
    ...analysis.map(({ policy, leastMissingMs, coalitionsMs }) => [
      policy,
      `${leastMissingMs.toFixed(0)} ms`,
      `${coalitionsMs.toFixed(0)} ms`,
    ]),
  ]);
  console.log(`\nA file of ${mib} MiB on the command line, file to file, start-up included.`);
  printTable([
    ["", "Time", "Rate", "Peak memory"],
    ...file.map(({ command, seconds, peakMib }) => [
      command,
      `${seconds.toFixed(2)} s`,
      `${(mib / seconds).toFixed(0)} MiB/s`,
      `${peakMib.toFixed(0)} MiB`,
    ]),
  ]);
  console.log("\nImporting a directory into a fresh authority, start-up included.");
  printTable([
    ["People", "Time", "Peak memory"],
    ...imports.map(({ people, seconds, peakMib }) => [people, `${seconds.toFixed(2)} s`, `${peakMib.toFixed(0)} MiB`]),
  ]);
}

void main();
