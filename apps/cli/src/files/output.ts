import { createWriteStream, existsSync, linkSync, realpathSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Bytes, PolysealError } from "@polyseal/client";
import { fileError } from "../failure.ts";
import { withTemporary } from "./temporary.ts";

export interface OutputOptions {
  output: string;
  force?: boolean;
}

export function alreadyExists(path: string): PolysealError {
  return new PolysealError("output-exists", `${path} already exists. Add --force to replace it.`);
}

/** Creates a file that must not exist yet. */
export function writeNew(path: string, pieces: AsyncIterable<Bytes>, mode?: number): Promise<void> {
  return pipeline(pieces, createWriteStream(path, { flags: "wx", mode, highWaterMark: 4 * 1024 * 1024 }));
}

/** Gives a finished file its name. Without `force` it never replaces one, even one that appeared a moment ago. */
export function putInPlace(finished: string, path: string, force: boolean): void {
  try {
    (force ? renameSync : linkSync)(finished, path);
  } catch (error) {
    if (force) throw error;
    if (existsSync(path) || (error as NodeJS.ErrnoException).code === "EEXIST") throw alreadyExists(path);
    // Some file systems, such as FAT, have no hard links.
    renameSync(finished, path);
  }
}

export interface Output {
  /** A pipe or a device. What is written to it cannot be taken back, so check everything first. */
  isStream: boolean;
  write(pieces: AsyncIterable<Bytes>): Promise<void>;
}

/** Checks the output before any work is done. A file appears whole, or not at all. */
export function outputTo({ output, force = false }: OutputOptions, mode?: number): Output {
  if (output === "-" || output === "/dev/stdout")
    return { isStream: true, write: (pieces) => pipeline(pieces, process.stdout, { end: false }) };
  const existing = statSync(output, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new PolysealError("bad-input", `${output} is a folder. Name the file to write.`);
  if (existing && !existing.isFile())
    return { isStream: true, write: (pieces) => pipeline(pieces, createWriteStream(output)) };
  if (existing && !force) throw alreadyExists(output);
  if (!existsSync(dirname(output)))
    throw new PolysealError("bad-input", `Cannot write ${output}: there is no folder ${dirname(output)}.`);

  const path = existing ? realpathSync(output) : output;
  const write = (pieces: AsyncIterable<Bytes>): Promise<void> =>
    withTemporary(dirname(path), async (temporary) => {
      // A file that is replaced keeps its permissions, so a private one stays private.
      await writeNew(temporary, pieces, mode ?? (existing && existing.mode & 0o777)).catch(
        (error: NodeJS.ErrnoException) => {
          throw error.syscall === "write" || error.path === temporary ? fileError(error, output) : error;
        },
      );
      putInPlace(temporary, path, force);
    });
  return { isStream: false, write };
}
