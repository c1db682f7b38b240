import type { RawBuilder } from "kysely";
import type { Engine } from "../backends/engine.ts";

export interface Candidate {
  id: string;
  position: number;
}

/** The newest `count`, each once. */
export function newestFirst(found: readonly Candidate[], count: number): Candidate[] {
  const distinct = new Map(found.map((candidate) => [candidate.id, candidate]));
  return [...distinct.values()].sort((a, b) => b.position - a.position).slice(0, count);
}

/**
 * The newest `count` items under any of the policies. It reads a few from the top of each, and more only of those that
 * could still reach the page. So it costs about one lookup for each policy and item, however many files there are.
 */
export async function newestUnder(
  engine: Engine,
  policies: readonly string[],
  condition: RawBuilder<unknown>,
  count: number,
): Promise<Candidate[]> {
  let best: Candidate[] = [];
  let depth = 0;
  for (let open = policies; open.length > 0 && depth < count; ) {
    depth = Math.min(count, Math.max(4 * depth, Math.ceil((1.5 * count) / open.length)));
    const rows = (await engine.newestUnder(open, condition, depth).execute(engine.db)).rows as (Candidate & {
      policy: string;
    })[];
    best = newestFirst([...best, ...rows], count);
    const floor = best[count - 1]?.position ?? 0;
    const onPage = new Map<string, number>();
    for (const { policy, position } of rows) if (position > floor) onPage.set(policy, (onPage.get(policy) ?? 0) + 1);
    open = open.filter((policy) => onPage.get(policy) === depth);
  }
  return best;
}
