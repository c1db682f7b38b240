// The unit of cost for cryptography: one pairing, timed between the same rounds as the work.

import { G1, G2, pairing, scalar } from "@polyseal/wasm";
import { elapsed, median, milliseconds, type Sample, sampleOf } from "./timing.ts";

export interface Costs<Step extends string> {
  pairingMs: number;
  ms: Record<Step, Sample>;
  pairings: Record<Step, Sample>;
}

export function timePairing(): number {
  const [p, q] = [G1.power(G1.generator, scalar.random()), G2.power(G2.generator, scalar.random())];
  return median(Array.from({ length: 5 }, () => milliseconds(() => pairing(p, q))));
}

/**
 * Takes the steps in turn in each round. A shared machine changes speed from one second to the next, so each time is
 * divided by the pairings just before and just after it.
 */
export async function costsOf<Step extends string>(
  rounds: number,
  steps: Record<Step, () => unknown>,
): Promise<Costs<Step>> {
  const timed = Object.entries<() => unknown>(steps).map(([step, work]) => ({
    step,
    work,
    ms: [] as number[],
    pairings: [] as number[],
  }));
  let before = timePairing();
  const units = [before];
  for (let round = 0; round < rounds; round++) {
    for (const { work, ms, pairings } of timed) {
      const time = await elapsed(async () => work());
      const after = timePairing();
      ms.push(time);
      pairings.push(time / ((before + after) / 2));
      units.push(after);
      before = after;
    }
  }
  const samples = (unit: "ms" | "pairings"): Record<Step, Sample> =>
    Object.fromEntries(timed.map((each) => [each.step, sampleOf(each[unit])])) as Record<Step, Sample>;
  return { pairingMs: median(units), ms: samples("ms"), pairings: samples("pairings") };
}
