import { useCapsuleWorkers } from "@polyseal/abe";

/** Spreads large capsules over the other cores. `start` makes a worker whose script calls `serveCapsules(self)`. */
export function spreadCapsules(start: () => Worker, cores = navigator.hardwareConcurrency): void {
  useCapsuleWorkers((onMessage, onFailure) => {
    const worker = start();
    worker.addEventListener("message", ({ data }) => onMessage(data));
    worker.addEventListener("error", onFailure);
    worker.addEventListener("messageerror", onFailure);
    return { send: (message) => worker.postMessage(message) };
  }, cores);
}
