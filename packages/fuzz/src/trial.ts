import { getHeapStatistics } from "node:v8";
import type { Bytes } from "@polyseal/primitives";
import { isCoded, type Target } from "./target.ts";

/** What one input may cost. */
export interface Allowance {
  /** Of processor time, which a busy machine does not stretch. */
  seconds: number;
  /** Memory may grow by this many bytes, and by `bytesPerByte` more for each byte of the input. */
  bytes: number;
  bytesPerByte: number;
}

/** The memory is generous because garbage counts until it is collected, and one byte of CBOR can be a whole object. */
export const ALLOWANCE: Allowance = { seconds: 4, bytes: 128 * 2 ** 20, bytesPerByte: 256 };

export type Outcome = "accepted" | "refused" | { fault: string };

function memoryInUse(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}

/** Runs one input, and judges how it ended and what it cost. */
export async function trial(target: Target, input: Bytes, allowance: Allowance = ALLOWANCE): Promise<Outcome> {
  const [memory, usage] = [memoryInUse(), process.cpuUsage()];
  let outcome: Outcome = "accepted";
  try {
    await target.run(input.slice());
  } catch (error) {
    if (!isCoded(error)) return { fault: `An uncoded error: ${error instanceof Error ? error.stack : error}` };
    outcome = "refused";
  }
  const growth = memoryInUse() - memory;
  if (growth > allowance.bytes + allowance.bytesPerByte * input.length) {
    return { fault: `Memory grew by ${Math.round(growth / 2 ** 20)} MiB.` };
  }
  const seconds = process.cpuUsage(usage).user / 1e6;
  return seconds > allowance.seconds ? { fault: `It took ${seconds.toFixed(1)} s of processor time.` } : outcome;
}
