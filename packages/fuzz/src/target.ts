import { type Bytes, concat, PolysealError } from "@polyseal/primitives";
import { mutateBytes } from "./mutations/bytes.ts";
import { mutateCbor } from "./mutations/structure.ts";
import { mutateText } from "./mutations/text.ts";
import type { Random } from "./random.ts";

/** One parser, or a chain of them. Every input is bytes, so that any find can be saved and run again. */
export interface Target {
  name: string;
  /** Valid inputs, from which mutations start. */
  seeds: readonly Bytes[];
  /** Inputs near the stated limits, each run once as it is. */
  extremes?(): Iterable<Bytes>;
  mutate(input: Bytes, random: Random): Bytes;
  /** May fail with a coded error. Any other failure is a find. */
  run(input: Bytes): unknown;
  /** For people. Hexadecimal if absent. */
  show?(input: Bytes): string;
}

// UTF-16, because UTF-8 cannot carry half of a surrogate pair.
const pack = (text: string): Bytes => new Uint8Array(Buffer.from(text, "utf16le"));
const unpack = (input: Bytes): string => Buffer.from(input).toString("utf16le");

export interface TextTarget {
  name: string;
  seeds: readonly string[];
  extremes?(): readonly string[];
  mutate?(text: string, random: Random): string;
  run(text: string): unknown;
}

export function textTarget({ name, seeds, extremes, mutate = mutateText, run }: TextTarget): Target {
  return {
    name,
    seeds: seeds.map(pack),
    extremes: () => extremes?.().map(pack) ?? [],
    mutate: (input, random) => pack(mutate(unpack(input), random)),
    run: (input) => run(unpack(input)),
    show: (input) => JSON.stringify(unpack(input)),
  };
}

export const cborTarget = (target: Omit<Target, "mutate">): Target => ({ ...target, mutate: mutateCbor });
export const bytesTarget = (target: Omit<Target, "mutate">): Target => ({ ...target, mutate: mutateBytes });

export function isCoded(error: unknown): error is PolysealError {
  return error instanceof PolysealError && error.code !== "internal";
}

export function insist(holds: unknown, promise: string): asserts holds {
  if (!holds) throw new Error(`Broken promise: ${promise}.`);
}

/** For work on a value that a parser has accepted, where even a coded error is a find. */
export function mustSucceed<T>(promise: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(`Broken promise: ${promise}. ${cause instanceof Error ? cause.stack : cause}`);
  }
}

/** Makes a find of any coded error that is not of the damaged kind. */
export async function onlyDamaged(work: () => Promise<unknown>, ...others: PolysealError["code"][]): Promise<void> {
  await work().catch((error: unknown) => {
    if (isCoded(error)) {
      insist(error.kind === "damaged" || others.includes(error.code), `a bad file is damaged, not ${error.code}`);
    }
    throw error;
  });
}

/** `count` copies of some bytes. */
export const repeated = (bytes: Bytes, count: number): Bytes => concat(new Array<Bytes>(count).fill(bytes));
