import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Usage {
  /** With start-up. */
  seconds: number;
  /** The process's peak resident memory. */
  peakMib: number;
}

/** A temporary folder in which to run the real program, with a profile for each `person`. */
export interface Workspace {
  path(name: string): string;
  run(person: string, ...args: string[]): string;
  measure(person: string, ...args: string[]): Usage;
}

export async function inWorkspace<T>(program: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), "polyseal-bench-"));
  const path = (name: string): string => join(dir, name);
  writeFileSync(
    path("peak.cjs"),
    `process.on("exit", () => require("node:fs").writeFileSync(${JSON.stringify(path("peak"))}, String(process.resourceUsage().maxRSS)));`,
  );
  const run: Workspace["run"] = (person, ...args) =>
    execFileSync(process.execPath, ["--require", path("peak.cjs"), program, ...args], {
      env: { ...process.env, POLYSEAL_HOME: path(person) },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const measure: Workspace["measure"] = (person, ...args) => {
    const started = performance.now();
    run(person, ...args);
    return {
      seconds: (performance.now() - started) / 1000,
      peakMib: Number(readFileSync(path("peak"), "utf8")) / 1024,
    };
  };
  return work({ path, run, measure }).finally(() => rmSync(dir, { recursive: true, force: true }));
}
