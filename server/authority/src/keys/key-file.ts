import { closeSync, fsyncSync, linkSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bytesSchema, decode, encode, PolysealError } from "@polyseal/primitives";
import * as z from "zod";

const VERSION = 1;

const secretsSchema = z.strictObject({
  version: z.literal(VERSION),
  signingSecret: bytesSchema(32),
  /** α and y of each public key, by the key's id. */
  masterSecrets: z.record(z.string(), bytesSchema(64)),
});

export type Secrets = Omit<z.infer<typeof secretsSchema>, "version">;

export const keyFileIn = (dir: string): string => join(dir, "authority.keys");

export function readSecrets(dir: string): Secrets {
  const bytes = readFileSync(keyFileIn(dir));
  const what = `The key file ${keyFileIn(dir)}`;
  if (decode(bytes, z.object({ version: z.int() }), "bad-data", what).version > VERSION) {
    throw new PolysealError("newer-release", `${what} was written by a newer Polyseal. Upgrade Polyseal.`);
  }
  return decode(bytes, secretsSchema, "bad-data", what);
}

function sync(path: string): void {
  const descriptor = openSync(path, "r");
  fsyncSync(descriptor);
  closeSync(descriptor);
}

/** Readable by its owner alone, and whole or not at all. `create` fails with EEXIST, and never overwrites. */
export function writeSecrets(dir: string, secrets: Secrets, mode: "create" | "replace"): void {
  const draft = `${keyFileIn(dir)}.${process.pid}.draft`;
  try {
    writeFileSync(draft, encode({ ...secrets, version: VERSION }), { mode: 0o600, flush: true });
    (mode === "create" ? linkSync : renameSync)(draft, keyFileIn(dir));
    if (process.platform !== "win32") sync(dir);
  } finally {
    rmSync(draft, { force: true });
  }
}
