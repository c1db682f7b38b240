import type { Bytes } from "@polyseal/primitives";
import { Random } from "./random.ts";
import type { Target } from "./target.ts";
import { type Allowance, trial } from "./trial.ts";

export interface Plan {
  seed: number;
  /** Asked before each mutation, with the number made so far. */
  goOn(mutations: number): boolean;
  /** Run as they are, after the seeds. */
  given?: Iterable<Bytes>;
  allowance?: Allowance;
  /** Told of each input before it runs. */
  announce?(input: Bytes): void;
}

export interface Result {
  inputs: number;
  accepted: number;
  find?: { fault: string; input: Bytes };
}

const POOL_SIZE = 64;
const MAX_POOLED_BYTES = 8192;

/** Fuzzes one target until the plan ends, or until the first find. */
export async function campaign(target: Target, plan: Plan): Promise<Result> {
  const random = new Random(plan.seed, target.name);
  const result: Result = { inputs: 0, accepted: 0 };
  // Mutants that were accepted are mutated further, which reaches valid inputs that look nothing like a seed.
  const pool: Bytes[] = [];

  function* inputs(): Generator<Bytes> {
    yield* target.seeds;
    yield* plan.given ?? [];
    for (let mutations = 0; plan.goOn(mutations); mutations++) {
      let input = random.pick(pool.length > 0 && random.oneIn(2) ? pool : target.seeds);
      do input = target.mutate(input, random);
      while (random.oneIn(3));
      yield input;
    }
  }

  for (const input of inputs()) {
    plan.announce?.(input);
    result.inputs++;
    const outcome = await trial(target, input, plan.allowance);
    if (typeof outcome === "object") return { ...result, find: { ...outcome, input } };
    if (outcome === "refused") {
      if (result.inputs > target.seeds.length) continue;
      return { ...result, find: { fault: "A seed was refused, so its mutations would test little.", input } };
    }
    if (input.length <= MAX_POOLED_BYTES) pool[Math.min(pool.length, result.accepted % POOL_SIZE)] = input;
    result.accepted++;
  }
  return result;
}
