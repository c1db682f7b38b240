// Threads that share heavy work. They only ever save time: the caller does whatever they fail to do.

/** The caller's end of a worker whose script calls `serveJobs`. */
export interface WorkerLink {
  send(message: unknown, transfer: ArrayBuffer[]): void;
  /** In Node, a worker keeps the process alive only while it is busy. */
  setBusy?(busy: boolean): void;
}

/** The worker's own end. */
export interface WorkerPort {
  /** Node and browsers both take `{ transfer }`, and their type declarations disagree on it. */
  postMessage(message: unknown, options: unknown): void;
  addEventListener(type: "message", listener: (event: Event) => void): void;
}

export interface WorkerOptions {
  start(onMessage: (message: unknown) => void, onFailure: () => void): WorkerLink;
  cores: number;
  /** For where WebCrypto has no threads of its own. */
  forChunks?: boolean;
}

/** Functions by name. Their arguments and results must survive cloning. */
export type Jobs = Record<string, (...args: never[]) => unknown>;

export interface Job<All extends Jobs, Name extends keyof All> {
  name: Name;
  args: Parameters<All[Name]>;
}

/** Each builds its own tables, so more would cost more memory than they save time. */
const MAX_WORKERS = 3;
/** One job to work on, and one for when it is done while the caller is still busy. */
const MAX_BACKLOG = 2;

/** Its first message says that it is ready. Then it answers jobs in order, with undefined for one that failed. */
class JobWorker {
  isReady = false;
  readonly #waiting: ((result: unknown) => void)[] = [];
  #link: WorkerLink | undefined;

  constructor(start: WorkerOptions["start"]) {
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

  run<All extends Jobs, Name extends keyof All>(
    job: Job<All, Name>,
    transfer: ArrayBuffer[] = [],
  ): Promise<Awaited<ReturnType<All[Name]>> | undefined> {
    return new Promise((resolve) => {
      this.#link?.send(job, transfer);
      this.#link?.setBusy?.(true);
      this.#waiting.push(resolve as (result: unknown) => void);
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

let options: WorkerOptions | undefined;
let workers: JobWorker[] = [];

/** Lets this thread use the other cores, for the rest of its life. No worker starts until there is much to do. */
export function useWorkers(given: WorkerOptions): void {
  [options, workers] = [given, []];
}

export function startWorkers(): void {
  while (options && workers.length < Math.min(options.cores - 1, MAX_WORKERS))
    workers.push(new JobWorker(options.start));
}

export const workersTakeChunks = (): boolean => options?.forChunks ?? false;
export const readyWorkers = (): number => workers.filter(({ isReady }) => isReady).length;

/** The least busy of those that can take a job now. */
export function freeWorker(): JobWorker | undefined {
  return workers
    .filter(({ isReady, backlog }) => isReady && backlog < MAX_BACKLOG)
    .sort((a, b) => a.backlog - b.backlog)[0];
}

/** Lets messages in. A timer would wait for milliseconds, and for a second in a hidden tab. */
export function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}

/** A result's `bytes`, if it has any, are handed over and not copied. */
export function serveJobs(port: WorkerPort, jobs: Jobs): void {
  const answer = async ({ name, args }: Job<Jobs, string>): Promise<void> => {
    try {
      const result = (await jobs[name]?.(...args)) as { bytes?: Uint8Array<ArrayBuffer> } | undefined;
      port.postMessage(result, { transfer: result?.bytes ? [result.bytes.buffer] : [] });
    } catch {
      // The caller runs the job again, and so gets the error first hand.
      port.postMessage(undefined, { transfer: [] });
    }
  };
  let last = Promise.resolve();
  port.addEventListener("message", (event) => {
    last = last.then(() => answer((event as MessageEvent).data));
  });
  port.postMessage("ready", { transfer: [] });
}
