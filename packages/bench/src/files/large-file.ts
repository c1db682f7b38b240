import { execFileSync, spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, closeSync, createReadStream, fsyncSync, openSync, rmSync, writeFileSync } from "node:fs";
import type { Benchmark } from "../harness/benchmark.ts";
import { figure, table } from "../harness/markdown.ts";
import { startAuthority } from "../harness/servers.ts";
import { median, milliseconds, type Sample, sampleOf, withSpread } from "../harness/timing.ts";
import { inWorkspace, type Workspace } from "../harness/workspace.ts";
import { profileOf } from "./file-profile.ts";

interface CommandCost {
  command: string;
  seconds: Sample;
  peakMib: number;
  /** Missing where age is not installed. */
  ageSeconds?: Sample;
}

interface Figures {
  mib: number;
  commands: CommandCost[];
  /** Seconds on one core. */
  profile: Record<string, number>;
}

const MIB = 2 ** 20;

async function digestOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of createReadStream(path, { highWaterMark: MIB })) hash.update(piece);
  return hash.digest("hex");
}

/** So that writing an input back to the disk does not fall into someone's round. */
function flush(path: string): void {
  const fd = openSync(path, "r+");
  fsyncSync(fd);
  closeSync(fd);
}

async function measure(workspace: Workspace, mib: number, rounds: number): Promise<Figures> {
  const { path, run } = workspace;
  const { invite } = await startAuthority(workspace, "hospital.example");
  // The reader is not the sender, so the policy is what opens the file.
  run("reader", "join", invite("reader@hospital.example", "doctor"));
  run("sender", "join", invite("sender@hospital.example"));
  const [content, output] = [path("content"), path("output")];
  for (let written = 0; written < mib; written += 16) appendFileSync(content, randomBytes(16 * MIB));
  const seal = (input: string, to: string): string[] => ["seal", input, "-p", "doctor@hospital.example", "-o", to];
  const age = (...args: string[]): unknown => execFileSync("age", ["-i", path("identity"), ...args]);
  const hasAge = spawnSync("age-keygen", ["-o", path("identity")]).status === 0;
  run("sender", ...seal(content, path("sealed")));
  if (hasAge) age("-e", "-o", path("aged"), content);
  for (const name of ["content", "sealed", ...(hasAge ? ["aged"] : [])]) flush(path(name));

  const afresh = <T>(work: () => T): T => {
    rmSync(output, { force: true });
    return work();
  };
  // A virtual machine hands idle memory back to its host, and a write into such memory takes several times as long.
  const secondOfTwo = <T>(work: () => T): T => {
    if (rounds > 1) afresh(work);
    return afresh(work);
  };
  const compare = (command: string, person: string, args: string[], ageArgs: string[]): CommandCost => {
    const samples = Array.from({ length: rounds }, () => ({
      age: hasAge ? secondOfTwo(() => milliseconds(() => age("-o", output, ...ageArgs))) / 1000 : 0,
      ...secondOfTwo(() => workspace.measure(person, ...args)),
    }));
    return {
      command,
      seconds: sampleOf(samples.map(({ seconds }) => seconds)),
      peakMib: Math.max(...samples.map(({ peakMib }) => peakMib)),
      ageSeconds: hasAge ? sampleOf(samples.map((sample) => sample.age)) : undefined,
    };
  };
  const commands = [
    compare("seal", "sender", seal(content, output), ["-e", content]),
    compare("open", "reader", ["open", path("sealed"), "-o", output], ["-d", path("aged")]),
  ];
  if ((await digestOf(content)) !== (await digestOf(output)))
    throw new Error("The opened file differs from the original.");

  writeFileSync(path("small"), "x");
  const starts = Array.from({ length: rounds }, () =>
    afresh(() => workspace.measure("sender", ...seal(path("small"), output))),
  );
  const start = { "Starting, and making the header": median(starts.map(({ seconds }) => seconds)) };
  const passes = Array.from({ length: rounds }, () => afresh(() => profileOf(content, output, mib)));
  const parts = Object.keys(passes[0] ?? {}).map((part) => [part, median(passes.map((pass) => pass[part] ?? 0))]);
  return { mib, commands, profile: { ...start, ...Object.fromEntries(parts) } };
}

/** Seals and opens with the built program, file to file, in turn with age. */
export const largeFile: Benchmark<Figures> = {
  name: "large-file",
  measure: ({ program, quick }) =>
    inWorkspace(program, (workspace) => measure(workspace, quick ? 128 : 1024, quick ? 1 : 15)),
  report({ mib, commands, profile }) {
    const timeAndRate = (seconds: Sample): string =>
      `${withSpread(seconds, 2)} s = ${figure(mib / seconds.median)} MiB/s`;
    return {
      "large-file": table([
        [`${figure(mib)} MiB`, "Polyseal", "Peak memory", "age", "Rate, against age's"],
        ...commands.map(({ command, seconds, peakMib, ageSeconds }) => [
          `\`${command}\``,
          timeAndRate(seconds),
          `${figure(peakMib)} MiB`,
          ...(ageSeconds
            ? [timeAndRate(ageSeconds), figure(ageSeconds.median / seconds.median, 2)]
            : ["not installed"]),
        ]),
      ]),
      "large-file-profile": table([
        ["Part of a seal", "Alone, on one core"],
        ...Object.entries(profile).map(([part, seconds]) => [part, `${figure(seconds, 2)} s`]),
      ]),
    };
  },
};
