// A second thread for the chunks of one large file.

import { availableParallelism } from "node:os";
import { type MessagePort, Worker } from "node:worker_threads";
import { PolysealError } from "@polyseal/primitives";
import { workOnChunks } from "./chunk-loop.ts";
import { readChunk, writeChunk } from "./chunks.ts";
import { retainFreedMemory } from "./memory.ts";

const TASKS = { workOnChunks, readChunk, writeChunk };
type Tasks = typeof TASKS;
type Result<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

/** A file below this size would be finished before a worker had started. */
export const LARGE_FILE = 32 * 2 ** 20;

/** With this many tasks, the worker stays busy while its caller does one itself. */
const MAX_BACKLOG = 3;

/** Works on the chunks of one file. The worker's script needs to do nothing else. */
export function serveChunks(port: MessagePort): void {
  retainFreedMemory();
  port.on("message", async ({ name, args }: { name: keyof Tasks; args: unknown[] }) => {
    const result: unknown = await Reflect.apply(TASKS[name], undefined, args);
    // A short buffer may lie in a pool with others, so it is copied.
    const isLong = result instanceof Uint8Array && result.length >= Buffer.poolSize;
    port.postMessage(result, isLong ? [result.buffer as ArrayBuffer] : []);
  });
}

/** The worker does its tasks in order. An error of the file system ends it, and fails them all. */
export class ChunkThread {
  readonly #worker: Worker;
  readonly #waiting: { resolve(result: unknown): void; reject(error: Error): void }[] = [];
  #failure: Error | undefined;
  #isStopped = false;

  private constructor(script: string | URL) {
    this.#worker = new Worker(script)
      .on("message", (result: unknown) => this.#waiting.shift()?.resolve(result))
      .on("error", (error) => this.#fail(error))
      .on("exit", () => this.#fail(new PolysealError("internal", "A worker stopped before the file was finished.")));
  }

  /** Gives nothing without a script, or on one core. */
  static start(script: string | URL | undefined): ChunkThread | undefined {
    return script && availableParallelism() > 1 ? new ChunkThread(script) : undefined;
  }

  run<Name extends keyof Tasks>(name: Name, ...args: Parameters<Tasks[Name]>): Promise<Result<Name>> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#waiting.push({ resolve, reject });
      this.#worker.postMessage({ name, args });
    });
  }

  /**
   * Gives the task's result, unless the worker has enough to do or has failed. The caller then does the task, and so meets any
   * error itself.
   */
  offer<Name extends keyof Tasks>(name: Name, ...args: Parameters<Tasks[Name]>): Promise<Result<Name> | undefined> {
    if (this.#waiting.length >= MAX_BACKLOG) return Promise.resolve(undefined);
    // After a stop the files are about to close, so the caller must not take the task on.
    return this.run(name, ...args).catch((error: unknown) => (this.#isStopped ? Promise.reject(error) : undefined));
  }

  /** Call this before the descriptors' numbers can mean other files. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#worker.terminate();
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
  }
}
