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

/** Takes the steps in turn in each round, so that a change in the machine's speed falls on all alike. */
export async function costsOf<Step extends string>(
  rounds: number,
  steps: Record<Step, () => unknown>,
): Promise<Costs<Step>> {
  const timed = Object.entries<() => unknown>(steps).map(([step, work]) => ({ step, work, times: [] as number[] }));
  const units: number[] = [];
  for (let round = 0; round < rounds; round++) {
    units.push(timePairing());
    for (const { work, times } of timed) times.push(await elapsed(async () => work()));
  }
  const pairingMs = median(units);
  const inUnitsOf = (unit: number): Record<Step, Sample> =>
    Object.fromEntries(timed.map(({ step, times }) => [step, sampleOf(times.map((ms) => ms / unit))])) as Record<
      Step,
      Sample
    >;
  return { pairingMs, ms: inUnitsOf(1), pairings: inUnitsOf(pairingMs) };
}
