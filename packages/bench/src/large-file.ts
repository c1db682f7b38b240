import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, createReadStream } from "node:fs";
import type { Benchmark } from "./harness/benchmark.ts";
import { figure, table } from "./harness/markdown.ts";
import { startAuthority } from "./harness/servers.ts";
import { inWorkspace, type Usage } from "./harness/workspace.ts";

const MIB = 2 ** 20;

async function digestOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of createReadStream(path)) hash.update(piece);
  return hash.digest("hex");
}

/** Seals and opens a file with the real program, file to file. The reader is not the sender, so the policy is what opens it. */
export const largeFile: Benchmark<{ mib: number; costs: Record<"seal" | "open", Usage> }> = {
  name: "large-file",
  measure: ({ program, quick }) =>
    inWorkspace(program, async (workspace) => {
      const { path, run, measure } = workspace;
      const mib = quick ? 128 : 1024;
      const { invite } = await startAuthority(workspace, "hospital.example");
      run("reader", "join", invite("reader@hospital.example", "doctor"));
      run("sender", "join", invite("sender@hospital.example"));
      for (let written = 0; written < mib; written += 16) appendFileSync(path("content"), randomBytes(16 * MIB));
      const seal = measure("sender", "seal", path("content"), "-p", "doctor@hospital.example", "-o", path("sealed"));
      const open = measure("reader", "open", path("sealed"), "-o", path("opened"));
      if ((await digestOf(path("content"))) !== (await digestOf(path("opened"))))
        throw new Error("The opened file differs from the original.");
      return { mib, costs: { seal, open } };
    }),
  report: ({ mib, costs }) =>
    table([
      ["Command", "Time", "Rate", "Peak memory"],
      ...Object.entries(costs).map(([command, { seconds, peakMib }]) => [
        command,
        `${figure(seconds, 1)} s`,
        `${figure(mib / seconds)} MiB/s`,
        `${figure(peakMib)} MiB`,
      ]),
    ]),
};
