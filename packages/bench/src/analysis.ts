import { coalitions, holderOf, leastMissing, parse } from "@polyseal/policy";
import type { Benchmark } from "./harness/benchmark.ts";
import { figure, table } from "./harness/markdown.ts";
import { median, milliseconds } from "./harness/timing.ts";

export interface AnalysisCost {
  policy: string;
  leastMissingMs: number;
  coalitionsMs: number;
}

const terms = (count: number, term: (i: number) => string): string[] =>
  Array.from({ length: count }, (_, i) => term(i));
const own = (i: number): string => `a@o${i}`;

/** Each has 1,024 rows. The last is a vertex cover, which no search can be sure to finish. */
const POLICIES: Record<string, string> = {
  "and, 3 organisations": terms(1024, (i) => `a${i}@o${i % 3}`).join(" and "),
  "or, 1,024 organisations": terms(1024, own).join(" or "),
  "512 of 1,024 organisations": `512 of (${terms(1024, own).join(", ")})`,
  "512 pairs, 200 organisations": terms(
    512,
    (i) => `(${own(i % 200)} or ${own((i * i * 7 + i * 3 + Math.floor(i / 200) + 1) % 200)})`,
  ).join(" and "),
};

/** For someone who holds nothing, which leaves the most to search. */
function measureAnalysis(rounds: number): AnalysisCost[] {
  const time = (work: () => unknown): number => median(Array.from({ length: rounds }, () => milliseconds(work)));
  return Object.entries(POLICIES).map(([policy, text]) => {
    const tree = parse(text);
    return {
      policy,
      leastMissingMs: time(() => leastMissing(tree, holderOf([]))),
      coalitionsMs: time(() => coalitions(tree)),
    };
  });
}

export const analysis: Benchmark<AnalysisCost[]> = {
  name: "analysis",
  measure: async ({ quick }) => measureAnalysis(quick ? 1 : 5),
  report: (costs) =>
    table([
      ["Policy", "The least that is missing", "Organisations that could open it"],
      ...costs.map((cost) => [cost.policy, `${figure(cost.leastMissingMs)} ms`, `${figure(cost.coalitionsMs)} ms`]),
    ]),
};
