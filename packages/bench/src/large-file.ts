import { execFileSync, spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, createReadStream, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface FileCost {
  command: "seal" | "open";
  seconds: number;
  mibPerSecond: number;
  /** The process's peak resident memory. */
  peakMib: number;
}

const MIB = 2 ** 20;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function digestOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of createReadStream(path)) hash.update(piece);
  return hash.digest("hex");
}

/** Seals and opens a file with the real program, file to file. The reader is not the sender, so the policy is what opens it. */
export async function measureLargeFile(program: string, mib: number): Promise<FileCost[]> {
  const dir = mkdtempSync(join(tmpdir(), "polyseal-bench-"));
  const path = (name: string): string => join(dir, name);
  const polyseal = (person: string, args: string[], nodeArgs: string[] = []): string =>
    execFileSync(process.execPath, [...nodeArgs, program, ...args], {
      env: { ...process.env, POLYSEAL_HOME: path(person) },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const authority = (...args: string[]): string =>
    polyseal("admin", ["authority", ...args, "--dir", path("authority")]);

  authority("init", "--name", "hospital.example", "--url", `http://127.0.0.1:${await freePort()}`);
  const server = spawn(process.execPath, [program, "authority", "serve", "--dir", path("authority")], {
    env: { ...process.env, POLYSEAL_LOG_LEVEL: "silent" },
  });
  try {
    await once(server.stderr, "data");
    authority("grant", "reader@hospital.example", "doctor");
    for (const person of ["sender", "reader"])
      polyseal(person, ["join", authority("invite", `${person}@hospital.example`)]);
    for (let written = 0; written < mib; written += 16) appendFileSync(path("content"), randomBytes(16 * MIB));
    writeFileSync(
      path("peak.cjs"),
      `process.on("exit", () => require("node:fs").writeFileSync(${JSON.stringify(path("peak"))}, String(process.resourceUsage().maxRSS)));`,
    );

    const measure = (person: string, command: FileCost["command"], ...args: string[]): FileCost => {
      const started = performance.now();
      polyseal(person, [command, ...args], ["--require", path("peak.cjs")]);
      const seconds = (performance.now() - started) / 1000;
      return {
        command,
        seconds,
        mibPerSecond: mib / seconds,
        peakMib: Number(readFileSync(path("peak"), "utf8")) / 1024,
      };
    };
    const costs = [
      measure("sender", "seal", path("content"), "-p", "doctor@hospital.example", "-o", path("sealed")),
      measure("reader", "open", path("sealed"), "-o", path("opened")),
    ];
    if ((await digestOf(path("content"))) !== (await digestOf(path("opened"))))
      throw new Error("The opened file differs from the original.");
    return costs;
  } finally {
    if (server.kill()) await once(server, "exit");
    rmSync(dir, { recursive: true, force: true });
  }
}
