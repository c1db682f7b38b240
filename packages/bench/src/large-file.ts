import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, createReadStream } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { inWorkspace, type Usage } from "./workspace.ts";

export interface FileCost extends Usage {
  command: "seal" | "open";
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
export function measureLargeFile(program: string, mib: number): Promise<FileCost[]> {
  return inWorkspace(program, async ({ path, run, measure }) => {
    const authority = (...args: string[]): string => run("admin", "authority", ...args, "--dir", path("authority"));
    authority("init", "--name", "hospital.example", "--url", `http://127.0.0.1:${await freePort()}`);
    const server = spawn(process.execPath, [program, "authority", "serve", "--dir", path("authority")], {
      env: { ...process.env, POLYSEAL_LOG_LEVEL: "silent" },
    });
    try {
      await once(server.stderr, "data");
      authority("grant", "reader@hospital.example", "doctor");
      for (const person of ["sender", "reader"]) run(person, "join", authority("invite", `${person}@hospital.example`));
      for (let written = 0; written < mib; written += 16) appendFileSync(path("content"), randomBytes(16 * MIB));
      const costs: FileCost[] = [
        {
          command: "seal",
          ...measure("sender", "seal", path("content"), "-p", "doctor@hospital.example", "-o", path("sealed")),
        },
        { command: "open", ...measure("reader", "open", path("sealed"), "-o", path("opened")) },
      ];
      if ((await digestOf(path("content"))) !== (await digestOf(path("opened"))))
        throw new Error("The opened file differs from the original.");
      return costs;
    } finally {
      if (server.kill()) await once(server, "exit");
    }
  });
}
