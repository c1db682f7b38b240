import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";

const inUse = new Set<string>();
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

function stop(signal: (typeof SIGNALS)[number]): void {
  inUse.forEach(remove);
  process.exit(128 + constants.signals[signal]);
}

/** Lends an unused path in `dir`. Whatever is there afterwards is removed, after a failure or Ctrl-C too. */
export async function withTemporary<T>(dir: string, work: (path: string) => Promise<T>): Promise<T> {
  const path = join(dir, `.polyseal-${randomUUID()}.part`);
  if (inUse.size === 0) for (const signal of SIGNALS) process.on(signal, stop);
  inUse.add(path);
  try {
    return await work(path);
  } finally {
    remove(path);
    inUse.delete(path);
    if (inUse.size === 0) for (const signal of SIGNALS) process.off(signal, stop);
  }
}
