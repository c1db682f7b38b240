import { closeSync, openSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import {
  type ChunkPlan,
  type FilePair,
  inOrder,
  misplacedChunk,
  type OpeningPair,
  unsignedChunk,
  wrongLength,
} from "@polyseal/envelope";
import { type Bytes, PolysealError, recycle } from "@polyseal/primitives";
import { HASH_SIZE, layoutOf } from "@polyseal/protocol";
import { type ChunkJob, DONE, workOnChunks } from "./chunk-loop.ts";
import { ChunkThread, LARGE_FILE } from "./chunk-thread.ts";
import { type Fault, readChunk, type SealedInput, writeAll } from "./chunks.ts";
import { fileSource, sourceChanged } from "./file-source.ts";

/** The two files of a pair, and how the work on them is done. */
export interface FilePairOptions {
  input: { path: string; stats: Stats };
  /** This is the descriptor of an empty regular file, open for writing. */
  output: number;
  /** With this script, such as `CHUNK_WORKER`, a second thread shares the work on a large file. */
  worker?: string | URL;
  /** Progress is counted in bytes of content. */
  onProgress?: (done: number, total: number) => void;
}

/** Ends once the piece has been written, and is no longer needed. */
export type WritePiece = (piece: Bytes) => Promise<void>;

function damageOf({ index, cause }: Fault, { length }: ChunkPlan): PolysealError {
  if (cause === "short") return wrongLength();
  return cause === "hash" ? unsignedChunk(index, layoutOf(length).chunks) : misplacedChunk(index);
}

/** Does all the chunks in any order, on both threads if there are two. */
async function share(
  job: ChunkJob,
  helper: ChunkThread | undefined,
  onProgress?: (done: number) => void,
): Promise<Fault | undefined> {
  const outcome = helper?.run("workOnChunks", job).catch((error: Error) => error);
  const own = await workOnChunks(job, onProgress);
  const theirs = await outcome;
  // Only the count says that the output is whole. A helper that failed before it took a chunk has done no harm.
  if (Atomics.load(job.counters, DONE) === layoutOf(job.length).chunks) return undefined;
  const fault = own ?? theirs ?? new PolysealError("internal", "A worker stopped before the file was finished.");
  if (fault instanceof Error) throw fault;
  return fault;
}

function jobOf(
  direction: ChunkJob["direction"],
  plan: ChunkPlan,
  files: Pick<ChunkJob, "input" | "output">,
  signed?: Bytes,
): ChunkJob {
  const hashes = new Uint8Array(new SharedArrayBuffer(layoutOf(plan.length).chunks * HASH_SIZE));
  if (signed) hashes.set(signed);
  return { ...plan, ...files, direction, hashes, counters: new Int32Array(new SharedArrayBuffer(8)) };
}

/** Starts the worker while the header is still being made or read. */
async function withInput<T>(
  { input: { path, stats }, worker }: Pick<FilePairOptions, "input" | "worker">,
  work: (input: number, helper: ChunkThread | undefined) => Promise<T>,
): Promise<T> {
  const input = openSync(path, "r");
  const helper = stats.size >= LARGE_FILE ? ChunkThread.start(worker) : undefined;
  try {
    return await work(input, helper);
  } finally {
    await helper?.stop();
    closeSync(input);
  }
}

/** Lends `work` a pair of files for one call of `sealInPlace` or `openInPlace`. If that fails, discard the output. */
export async function withFilePair<T>(options: FilePairOptions, work: (files: FilePair) => Promise<T>): Promise<T> {
  const [{ path, stats }, { output, onProgress }] = [options.input, options];
  return withInput(options, (input, helper) => {
    const run = (job: ChunkJob): Promise<Fault | undefined> =>
      share(job, helper, (done) => onProgress?.(done, job.length));
    return work({
      input: fileSource(path, stats),
      write: (bytes, at) => writeAll(output, bytes, at),
      async encrypt(plan) {
        const job = jobOf("encrypt", plan, { input, output });
        if (await run(job)) throw sourceChanged(path);
        return job.hashes.slice();
      },
      async decrypt(plan, hashes) {
        const fault = await run(jobOf("decrypt", plan, { input, output }, hashes));
        if (fault) throw damageOf(fault, plan);
      },
    });
  });
}

/** The helper checks and decrypts the next chunks while this thread feeds the pipe, and takes those that the helper has no time for. */
async function pour(file: SealedInput, helper: ChunkThread | undefined, write: WritePiece): Promise<void> {
  const read = async (index: number): Promise<Bytes | Fault> =>
    (await helper?.offer("readChunk", file, index)) ?? readChunk(file, index);
  for await (const content of inOrder(Array(layoutOf(file.length).chunks).keys(), read)) {
    if ("cause" in content) throw damageOf(content, file);
    await write(content);
    recycle(content);
    // Without a helper, nothing else here would let Ctrl-C be heard.
    if (!helper) await setImmediate();
  }
}

/**
 * Lends `work` a sealed file and a pipe for one call of `openInPlace`. A pipe cannot be taken back, so the whole file is checked
 * first. The file may change after that, so each chunk is checked again as it goes out.
 */
export function withPipeOutput<T>(
  options: Pick<FilePairOptions, "input" | "worker">,
  write: WritePiece,
  work: (files: OpeningPair) => Promise<T>,
): Promise<T> {
  return withInput(options, (input, helper) =>
    work({
      input: fileSource(options.input.path, options.input.stats),
      async decrypt(plan, hashes) {
        const job = jobOf("check", plan, { input, output: -1 }, hashes);
        const fault = await share(job, helper);
        if (fault) throw damageOf(fault, plan);
        await pour(job, helper, write);
      },
    }),
  );
}
