import { useWorkers } from "@polyseal/primitives";

function useBrowserWorkers(start: () => Worker, cores: number, forChunks: boolean): void {
  useWorkers({
    cores,
    forChunks,
    start(onMessage, onFailure) {
      const worker = start();
      worker.addEventListener("message", ({ data }) => onMessage(data));
      worker.addEventListener("error", onFailure);
      worker.addEventListener("messageerror", onFailure);
      return { send: (message, transfer) => worker.postMessage(message, transfer) };
    },
  });
}

/** Spreads large capsules and files over the other cores. `start` makes a worker whose script calls `serveWork(self)`. */
export function spreadWork(start: () => Worker, cores = navigator.hardwareConcurrency): void {
  useBrowserWorkers(start, cores, true);
}

/**
 * Does the same for a program whose files come from the disk or the network. The browser's own work on those fills a second
 * core, so with only two, a worker for the chunks would cost memory and save no time.
 */
export function spreadWorkBesideTransfers(start: () => Worker, cores = navigator.hardwareConcurrency): void {
  useBrowserWorkers(start, cores, cores > 2);
}
