import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { useCapsuleWorkers } from "@polyseal/abe";

/** Spreads large capsules over the other cores. `script` is a module that calls `serveCapsules(parentPort)`. */
export function spreadCapsules(script: string | URL, cores = availableParallelism()): void {
  useCapsuleWorkers((onMessage, onFailure) => {
    const worker = new Worker(script).on("message", onMessage).on("error", onFailure).on("exit", onFailure);
    return {
      send: (message) => worker.postMessage(message),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    };
  }, cores);
}
