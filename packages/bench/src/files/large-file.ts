import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, fsyncSync, openSync, rmSync, writeFileSync } from "node:fs";
import type { Benchmark } from "../harness/benchmark.ts";
import { figure, table } from "../harness/markdown.ts";
import { checkCopy, writeNoise } from "../harness/noise.ts";
import { startAuthority } from "../harness/servers.ts";
import { median, milliseconds, type Sample, sampleOf, withSpread } from "../harness/timing.ts";
import { inWorkspace, type Workspace } from "../harness/workspace.ts";
import { profileOf } from "./file-profile.ts";

interface CommandCost {
  command: string;
  seconds: Sample;
  peakMib: number;
  /** `seal` reads from a pipe, and `open` writes to one. */
  pipeSeconds: Sample;
  /** Missing where age is not installed. */
  ageSeconds?: Sample;
}

interface Figures {
  mib: number;
  commands: CommandCost[];
  /** The same bytes go from one `cat` to another, and into a file. */
  barePipeSeconds: Sample;
  /** `open` writes to a `cat` that keeps nothing. */
  droppedSeconds: Sample;
  /** Seconds on one core. */
  profile: Record<string, number>;
}

/** So that writing an input back to the disk does not fall into someone's round. */
function flush(path: string): void {
  const fd = openSync(path, "r+");
  fsyncSync(fd);
  closeSync(fd);
}

async function measure(workspace: Workspace, program: string, mib: number, rounds: number): Promise<Figures> {
  const { path, run } = workspace;
  const { invite } = await startAuthority(workspace, "hospital.example");
  // The reader is not the sender, so the policy is what opens the file.
  run("reader", "join", invite("reader@hospital.example", "doctor"));
  run("sender", "join", invite("sender@hospital.example"));
  const [content, output] = [path("content"), path("output")];
  const digest = writeNoise(content, mib);
  const seal = (input: string, to: string): string[] => ["seal", input, "-p", "doctor@hospital.example", "-o", to];
  const age = (...args: string[]): unknown => execFileSync("age", ["-i", path("identity"), ...args]);
  const hasAge = spawnSync("age-keygen", ["-o", path("identity")]).status === 0;
  run("sender", ...seal(content, path("sealed")));
  if (hasAge) age("-e", "-o", path("aged"), content);
  for (const name of ["sealed", ...(hasAge ? ["aged"] : [])]) flush(path(name));

  const afresh = <T>(work: () => T): T => {
    rmSync(output, { force: true });
    return work();
  };
  /** Times a shell's pipeline, in which `"$@"` is the program. */
  const inPipe = (person: string, piped: string): number => {
    const options = { env: { ...process.env, POLYSEAL_HOME: path(person) }, cwd: path(""), stdio: "pipe" } as const;
    return (
      afresh(() => milliseconds(() => execFileSync("sh", ["-c", piped, "sh", process.execPath, program], options))) /
      1000
    );
  };
  const compare = (command: string, person: string, args: string[], ageArgs: string[], piped: string): CommandCost => {
    const samples = Array.from({ length: rounds }, () => ({
      pipe: inPipe(person, piped),
      age: hasAge ? afresh(() => milliseconds(() => age("-o", output, ...ageArgs))) / 1000 : 0,
      ...afresh(() => workspace.measure(person, ...args)),
    }));
    return {
      command,
      seconds: sampleOf(samples.map(({ seconds }) => seconds)),
      peakMib: Math.max(...samples.map(({ peakMib }) => peakMib)),
      pipeSeconds: sampleOf(samples.map(({ pipe }) => pipe)),
      ageSeconds: hasAge ? sampleOf(samples.map((sample) => sample.age)) : undefined,
    };
  };
  const fromPipe = `cat content | "$@" ${seal("-", "output").join(" ")}`;
  const commands = [
    compare("seal", "sender", seal(content, output), ["-e", content], fromPipe),
    compare(
      "open",
      "reader",
      ["open", path("sealed"), "-o", output],
      ["-d", path("aged")],
      '"$@" open sealed -o - | cat >output',
    ),
  ];
  await checkCopy(output, digest);

  const sampleOfPipe = (piped: string): Sample =>
    sampleOf(Array.from({ length: rounds }, () => inPipe("reader", piped)));
  const barePipeSeconds = sampleOfPipe("cat content | cat >output");
  const droppedSeconds = sampleOfPipe('"$@" open sealed -o - | cat >/dev/null');
  writeFileSync(path("small"), "x");
  const starts = Array.from({ length: rounds }, () =>
    afresh(() => workspace.measure("sender", ...seal(path("small"), output))),
  );
  const start = { "Starting, and making the header": median(starts.map(({ seconds }) => seconds)) };
  const passes = Array.from({ length: rounds }, () => afresh(() => profileOf(content, output, mib)));
  const parts = Object.keys(passes[0] ?? {}).map((part) => [part, median(passes.map((pass) => pass[part] ?? 0))]);
  return { mib, commands, barePipeSeconds, droppedSeconds, profile: { ...start, ...Object.fromEntries(parts) } };
}

/** Seals and opens with the built program, file to file, in turn with age. */
export const largeFile: Benchmark<Figures> = {
  name: "large-file",
  measure: ({ program, quick }) =>
    inWorkspace(program, (workspace) => measure(workspace, program, quick ? 128 : 1024, quick ? 1 : 7)),
  report({ mib, commands, barePipeSeconds, droppedSeconds, profile }) {
    const timeAndRate = (seconds: Sample): string =>
      `${withSpread(seconds, 2)} s = ${figure(mib / seconds.median)} MiB/s`;
    return {
      "large-file": table([
        [`${figure(mib)} MiB`, "Polyseal", "Peak memory", "age", "Rate, against age's", "With a pipe, against a file"],
        ...commands.map(({ command, seconds, peakMib, pipeSeconds, ageSeconds }) => [
          `\`${command}\``,
          timeAndRate(seconds),
          `${figure(peakMib)} MiB`,
          ...(ageSeconds
            ? [timeAndRate(ageSeconds), figure(ageSeconds.median / seconds.median, 2)]
            : ["not installed", ""]),
          figure(seconds.median / pipeSeconds.median, 2),
        ]),
      ]),
      "large-file-pipe": table([
        ["In the same run", "Time"],
        ["`cat` into `cat` into a file, with no encryption", timeAndRate(barePipeSeconds)],
        ["`open` into a `cat` that keeps nothing", timeAndRate(droppedSeconds)],
      ]),
      "large-file-profile": table([
        ["Part of a seal", "Alone, on one core"],
        ...Object.entries(profile).map(([part, seconds]) => [part, `${figure(seconds, 2)} s`]),
      ]),
    };
  },
};
