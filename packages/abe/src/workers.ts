// Threads that share the rows of a large capsule. They only ever save time: the caller does whatever they fail to do.

import { loadCurve } from "@polyseal/wasm";
import { type Job, type JobName, type ResultOf, runJob } from "./capsule-rows.ts";

/** The caller's end of a worker whose script calls `serveCapsules`. */
export interface WorkerLink {
  send(message: unknown): void;
  /** In Node, a worker keeps the process alive only while it is busy. */
  setBusy?(busy: boolean): void;
}

export type StartWorker = (onMessage: (message: unknown) => void, onFailure: () => void) => WorkerLink;

/** Each builds its own tables, so more would cost more memory than they save time. */
const MAX_WORKERS = 3;

/** Its first message says that it is ready. Then it answers jobs in order, with undefined for one that failed. */
export class CapsuleWorker {
  isReady = false;
  readonly #waiting: ((result: unknown) => void)[] = [];
  #link: WorkerLink | undefined;

  constructor(start: StartWorker) {
    try {
      this.#link = start(
        (message) => this.#receive(message),
        () => this.#giveUp(),
      );
      this.#link.setBusy?.(false);
    } catch {
      this.#giveUp();
    }
  }

  get backlog(): number {
    return this.#waiting.length;
  }

  run<Name extends JobName>(job: Job<Name>): Promise<ResultOf<Name> | undefined> {
    return new Promise((resolve) => {
      this.#link?.send(job);
      this.#link?.setBusy?.(true);
      this.#waiting.push((result) => resolve(result as ResultOf<Name> | undefined));
    });
  }

  #receive(message: unknown): void {
    this.isReady = this.#link !== undefined;
    this.#waiting.shift()?.(message);
    if (this.backlog === 0) this.#link?.setBusy?.(false);
  }

  #giveUp(): void {
    this.isReady = false;
    this.#link = undefined;
    for (const resolve of this.#waiting.splice(0)) resolve(undefined);
  }
}

let pool: { start: StartWorker; size: number; workers: CapsuleWorker[] } | undefined;

/** Lets this thread use the other cores, for the rest of its life. No worker starts until a large capsule needs it. */
export function useCapsuleWorkers(start: StartWorker, cores: number): void {
  pool = { start, size: Math.min(cores - 1, MAX_WORKERS), workers: [] };
}

export function startWorkers(): void {
  while (pool && pool.workers.length < pool.size) pool.workers.push(new CapsuleWorker(pool.start));
}

export const readyWorkers = (): CapsuleWorker[] => pool?.workers.filter(({ isReady }) => isReady) ?? [];

/** All that a worker's script does. */
export async function serveCapsules(port: {
  postMessage(message: unknown): void;
  addEventListener(type: "message", listener: (event: Event) => void): void;
}): Promise<void> {
  await loadCurve();
  port.addEventListener("message", (event) => {
    try {
      port.postMessage(runJob((event as MessageEvent<Job>).data));
    } catch {
      // The caller runs the job again, and so gets the error first hand.
      port.postMessage(undefined);
    }
  });
  port.postMessage("ready");
}
