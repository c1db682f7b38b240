import { type Bytes, decode, encode } from "@polyseal/primitives";
import * as z from "zod";
import type { Random } from "../random.ts";
import { mutateBytes } from "./bytes.ts";
import { mutateText, WORDS } from "./text.ts";

const NUMBERS = [0, 1, -1, 2, 1.5, 1024, 1025, 2 ** 31, 2 ** 32, 1e15, -1e15, 8.64e15 + 1, 2 ** 53 - 1, 1e300];
const KINDS = ["and", "or", "threshold", "flag", "choice", "level", "integer", "date", "policy", "owner", "file"];
const ODD_VALUES = [null, true, "", [], {}, [[]], new Uint8Array(), new Uint8Array(32), ...NUMBERS];

/** How large a mutation may make a list, in bytes. Larger inputs are the targets' extremes. */
const MAX_GROWTH = 32_768;

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Uint8Array);

function mutateList(list: unknown[], random: Random): unknown {
  const at = random.below(list.length);
  if (list.length === 0) return [random.pick(ODD_VALUES)];
  if (!random.oneIn(3)) return list.with(at, mutateValue(list[at], random));
  const most = Math.ceil(MAX_GROWTH / encode(list[at]).length);
  return random.pick<() => unknown>([
    () => list.toSpliced(at, 1),
    () => list.toReversed(),
    () => list[at],
    () => [...list, ...new Array<unknown>(random.size(most)).fill(list[at])],
  ])();
}

function mutateMap(map: Record<string, unknown>, random: Random): unknown {
  const entries = Object.entries(map);
  if (entries.length === 0 || random.oneIn(16)) return { ...map, [random.pick(WORDS)]: random.pick(ODD_VALUES) };
  const [key, value] = random.pick(entries);
  if (!random.oneIn(8)) return { ...map, [key]: mutateValue(value, random) };
  return random.pick<unknown>([
    Object.fromEntries(entries.filter(([other]) => other !== key)),
    { ...map, [key]: random.pick(entries)[1] },
    { ...map, [key]: [map, map] },
    { kind: "threshold", k: 1, children: [map] },
  ]);
}

/** Changes one place in a tree of values, and mostly keeps its type, so that the change gets past the first check. */
export function mutateValue(value: unknown, random: Random): unknown {
  if (random.oneIn(16)) return random.pick(ODD_VALUES);
  if (Array.isArray(value)) return mutateList(value, random);
  if (isMap(value)) return mutateMap(value, random);
  // Byte strings often hold more CBOR: a statement's payload, or a certificate.
  if (value instanceof Uint8Array) return mutateCbor(new Uint8Array(value), random);
  if (typeof value === "string") return random.oneIn(4) ? random.pick([...KINDS, ...WORDS]) : mutateText(value, random);
  if (typeof value === "number") return random.pick([value + 1, value - 1, -value, random.pick(NUMBERS)]);
  return random.pick(ODD_VALUES);
}

function readOrUndefined(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function mutateCbor(input: Bytes, random: Random): Bytes {
  const value = readOrUndefined(() => decode(input, z.unknown(), "bad-input", "The input"));
  return value === undefined || random.oneIn(5) ? mutateBytes(input, random) : encode(mutateValue(value, random));
}

export function mutateJson(text: string, random: Random): string {
  const value = readOrUndefined(() => JSON.parse(text));
  return value === undefined || random.oneIn(5) ? mutateText(text, random) : JSON.stringify(mutateValue(value, random));
}
