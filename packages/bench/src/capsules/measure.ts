import { loadCurve } from "@polyseal/wasm";
import { type Costs, costsOf } from "../harness/pairings.ts";
import { workloads } from "./workload.ts";

export interface Settings {
  rowCounts: number[];
  rounds: number;
  /** How many seals of the largest policy come first, to build the tables. */
  warmUp: number;
}

export interface CapsuleCosts {
  oneThread: (Costs<"issue" | "seal" | "open"> & { rows: number })[];
  /** Of the largest policy. */
  workers: Costs<"seal" | "sealSpread" | "open" | "openSpread">;
}

/** The same code runs in Node and in Chromium. The caller has said how to start a worker. */
export async function measureCapsules({ rowCounts, rounds, warmUp }: Settings): Promise<CapsuleCosts> {
  await loadCurve();
  const workloadOf = workloads();
  const largest = workloadOf("and", Math.max(...rowCounts));
  for (let i = 0; i < warmUp; i++) largest.seal();

  const oneThread: CapsuleCosts["oneThread"] = [];
  for (const rows of rowCounts) {
    const { issue, seal, open } = workloadOf("and", rows);
    open();
    oneThread.push({ rows, ...(await costsOf(rounds, { issue, seal, open })) });
  }

  const { seal, sealSpread, open, openSpread } = largest;
  for (let i = 0; i < warmUp; i++) await sealSpread();
  await openSpread();
  return { oneThread, workers: await costsOf(rounds, { seal, sealSpread, open, openSpread }) };
}
