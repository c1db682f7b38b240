import { type ArgumentsOf, type Job, type JobName, type ResultOf, runJob } from "./capsule-rows.ts";
import { readyWorkers, startWorkers } from "./workers.ts";

/** Below this, the work is over before a new worker has loaded the curve. */
const ROWS_TO_START_WORKERS = 48;
/** Below this, messages cost what a worker saves. It is also the longest stretch between two turns of the event loop. */
const LARGEST_SLICE = 16;
const SMALLEST_SLICE = 3;

/** Lets messages in. A timer would wait for milliseconds, and for a second in a hidden tab. */
function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}

/**
 * Runs a job over slices of the rows, and gives the results in any order. This thread works from the front, and
 * workers from the back, each joining in once it is ready. Slices shrink, so that all finish together.
 * `coming` is the slice and the other rows that its thread is likely to get.
 */
export async function spread<Name extends JobName, Row>(
  name: Name,
  rows: readonly Row[],
  argumentsFor: (slice: readonly Row[], coming: readonly Row[]) => ArgumentsOf<Name>,
): Promise<ResultOf<Name>[]> {
  if (rows.length <= LARGEST_SLICE) return [runJob({ name, args: argumentsFor(rows, rows) })];
  if (rows.length >= ROWS_TO_START_WORKERS) startWorkers();

  const left = [...rows];
  const take = (threads: number, fromBack: boolean): Job<Name> => {
    const even = Math.ceil(left.length / (4 * threads));
    const size = threads === 1 ? LARGEST_SLICE : Math.min(Math.max(even, SMALLEST_SLICE), LARGEST_SLICE);
    const share = Math.max(size, Math.ceil(left.length / threads));
    const coming = fromBack ? left.slice(-share) : left.slice(0, share);
    return { name, args: argumentsFor(fromBack ? left.splice(-size) : left.splice(0, size), coming) };
  };

  const results: ResultOf<Name>[] = [];
  const sent: { job: Job<Name>; result: Promise<ResultOf<Name> | undefined> }[] = [];
  while (left.length > 0) {
    const workers = readyWorkers();
    const own = take(workers.length + 1, false);
    for (const worker of workers) {
      // One to work on, and one for when it is done while this thread is still busy.
      while (worker.backlog < 2 && left.length > 0) {
        const job = take(workers.length + 1, true);
        sent.push({ job, result: worker.run(job) });
      }
    }
    results.push(runJob(own));
    await nextTurn();
  }
  for (const { job, result } of sent) results.push((await result) ?? runJob(job));
  return results;
}
