import { type Job as AnyJob, freeWorker, nextTurn, readyWorkers, startWorkers } from "@polyseal/primitives";
import { CAPSULE_JOBS } from "./capsule-rows.ts";

type Jobs = typeof CAPSULE_JOBS;
type Job<Name extends keyof Jobs> = AnyJob<Jobs, Name>;
type ResultOf<Name extends keyof Jobs> = ReturnType<Jobs[Name]>;

const runJob = <Name extends keyof Jobs>({ name, args }: Job<Name>): ResultOf<Name> =>
  Reflect.apply(CAPSULE_JOBS[name], undefined, args);

/** Below this, the work is over before a new worker has loaded the curve. */
const ROWS_TO_START_WORKERS = 48;
/** Below this, messages cost what a worker saves. It is also the longest stretch between two turns of the event loop. */
const LARGEST_SLICE = 16;
const SMALLEST_SLICE = 3;

/**
 * Runs a job over slices of the rows, and gives the results in any order. This thread works from the front, and
 * workers from the back, each joining in once it is ready. Slices shrink, so that all finish together.
 * `coming` is the slice and the other rows that its thread is likely to get.
 */
export async function spread<Name extends keyof Jobs, Row>(
  name: Name,
  rows: readonly Row[],
  argumentsFor: (slice: readonly Row[], coming: readonly Row[]) => Job<Name>["args"],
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
    const threads = readyWorkers() + 1;
    const own = take(threads, false);
    for (let worker = freeWorker(); worker && left.length > 0; worker = freeWorker()) {
      const job = take(threads, true);
      sent.push({ job, result: worker.run<Jobs, Name>(job) });
    }
    results.push(runJob(own));
    await nextTurn();
  }
  for (const { job, result } of sent) results.push((await result) ?? runJob(job));
  return results;
}
