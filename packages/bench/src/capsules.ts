import {
  type Context,
  generateMasterSecret,
  issueKeys,
  labelsOf,
  openCapsule,
  publicKeyOf,
  sealCapsule,
} from "@polyseal/abe";
import { type Bytes, equalBytes, present, randomBytes } from "@polyseal/primitives";
import { G1, G2, loadCurve, pairing, scalar } from "@polyseal/wasm";
import type { Benchmark } from "./harness/benchmark.ts";
import { figure, table } from "./harness/markdown.ts";
import { median, milliseconds } from "./harness/timing.ts";

const ID = "ana@hospital.example";
/** Enough rows for every table to have reached its full width. */
const WARM_UP_ROWS = 2000;

export interface Cost {
  ms: number;
  /** The same, in multiples of one pairing timed between the same rounds. */
  pairings: number;
}

export interface CapsuleCosts {
  rows: number;
  pairingMs: number;
  issue: Cost;
  seal: Cost;
  open: Cost;
}

/** `and` policies over two authorities, on one thread, from bytes to bytes. Tables and token hashes are warm; no capsule is cached. */
function measureCapsules(rowCounts: readonly number[], rounds: number): CapsuleCosts[] {
  const secrets = [generateMasterSecret(), generateMasterSecret()];
  const keys = secrets.map((secret) => publicKeyOf(secret, randomBytes(32)));
  const contextOf = (rows: number): Context => {
    const children = Array.from({ length: rows }, (_, x) => ({ key: x % 2, token: `attribute-${x}`, epoch: 0 }));
    return { tree: rows === 1 ? present(children[0]) : { kind: "and", children }, keys };
  };
  const [p, q] = [G1.power(G1.generator, scalar.random()), G2.power(G2.generator, scalar.random())];
  for (let rows = 0; rows < WARM_UP_ROWS; rows += 500) sealCapsule(contextOf(500));

  return rowCounts.map((rows) => {
    const context = contextOf(rows);
    const wanted = secrets.map((_, key) => labelsOf(context).filter((_, x) => x % 2 === key));
    const issue = (): Bytes[][] =>
      wanted.map((labels, key) => (labels.length > 0 ? issueKeys(present(secrets[key]), ID, labels) : []));
    const issued = issue();
    const held = new Map(wanted.flatMap((labels, key) => labels.map(({ token }, i) => [token, issued[key]?.[i]])));
    const { capsule, secret } = sealCapsule(context);
    const open = (): void => {
      const opened = openCapsule(context, capsule, { id: ID, keyFor: ({ token }) => held.get(token) });
      if (!opened || !equalBytes(opened, secret)) throw new Error("The capsule did not open.");
    };

    const samples = Array.from({ length: rounds }, () => ({
      pairing: median(Array.from({ length: 5 }, () => milliseconds(() => pairing(p, q)))),
      issue: milliseconds(issue),
      seal: milliseconds(() => sealCapsule(context)),
      open: milliseconds(open),
    }));
    const pairingMs = median(samples.map((sample) => sample.pairing));
    const cost = (work: "issue" | "seal" | "open"): Cost => {
      const ms = median(samples.map((sample) => sample[work]));
      return { ms, pairings: ms / pairingMs };
    };
    return { rows, pairingMs, issue: cost("issue"), seal: cost("seal"), open: cost("open") };
  });
}

const cell = ({ ms, pairings }: Cost): string => `${figure(ms, 1)} ms = ${figure(pairings, 1)} P`;

export const capsules: Benchmark<CapsuleCosts[]> = {
  name: "capsules",
  measure: ({ quick }) => loadCurve().then(() => measureCapsules([1, 4, 12, 100], quick ? 3 : 21)),
  report: (costs) =>
    table([
      ["Rows", "P", "Issue keys", "Seal", "Open, with its check"],
      ...costs.map(({ rows, pairingMs, issue, seal, open }) => [
        rows,
        `${figure(pairingMs, 1)} ms`,
        ...[issue, seal, open].map(cell),
      ]),
    ]),
};
