import { CAPSULE_JOBS, loadCurve } from "@polyseal/abe";
import { serveJobs, type WorkerPort } from "@polyseal/primitives";
import { CHUNK_JOBS } from "./chunks.ts";

/** All that a worker's script does: it takes shares of large capsules, and chunks of large files. */
export async function serveWork(port: WorkerPort): Promise<void> {
  await loadCurve();
  serveJobs(port, { ...CAPSULE_JOBS, ...CHUNK_JOBS });
}
