import { listInWords, listSchema, PolysealError, quote } from "@polyseal/primitives";
import * as z from "zod";
import { didYouMean, isNormalName, normalizeName } from "./names.ts";
import { MAX_INTEGER, parseDate, parseInteger } from "./numbers.ts";

/** Every active person has these at each of their authorities, so no catalogue may define them. */
export const BUILT_INS = ["member", "person"];

export const nameSchema = z.string().min(1).refine(isNormalName, "expected a name in normal form");
export const integerSchema = z.int().min(-MAX_INTEGER).max(MAX_INTEGER);
export const attributeNameSchema = nameSchema.refine((name) => !BUILT_INS.includes(name), "is built in");

const common = { name: attributeNameSchema, description: z.string().max(500) };
const values = listSchema(nameSchema)
  .min(1)
  .refine((list) => new Set(list).size === list.length, "lists a value twice");

export const attributeSchema = z.discriminatedUnion("kind", [
  z.strictObject({ ...common, kind: z.literal("flag") }),
  z.strictObject({ ...common, kind: z.literal("choice"), values }),
  z.strictObject({ ...common, kind: z.literal("level"), values }),
  z
    .strictObject({ ...common, kind: z.literal("integer"), min: integerSchema, max: integerSchema })
    .refine(({ min, max }) => min <= max, "the range ends before it starts"),
  z.strictObject({ ...common, kind: z.literal("date") }),
]);

/** One entry of a catalogue. A level's values run from lowest to highest. */
export type Attribute = z.infer<typeof attributeSchema>;
export type Catalogue = readonly Attribute[];

/** What a person has been granted. A flag has the value null. */
export interface Holding {
  name: string;
  value: string | null;
}

export const printHolding = ({ name, value }: Holding): string => (value === null ? name : `${name}=${value}`);

/** Names the values if they are few, and the likeliest one if they are many. */
export function unknownValueMessage(name: string, values: readonly string[], value: string): string {
  const all = values.length <= 8 ? ` It can be ${listInWords(values.map(quote), "or")}.` : "";
  return `${quote(name)} has no value ${quote(value)}.${didYouMean(value, values) || all}`;
}

/** Checks a value for granting, and gives its normal form. Fails with `bad-input`. */
export function holdingOf(attribute: Attribute, text: string | null): Holding {
  const { name } = attribute;
  const refuse = (message: string): never => {
    throw new PolysealError("bad-input", message);
  };
  if (attribute.kind === "flag") {
    return text === null ? { name, value: null } : refuse(`${quote(name)} is a flag, and takes no value.`);
  }
  if (text === null) return refuse(`${quote(name)} needs a value: write ${name}=VALUE.`);
  const value = normalizeName(text);
  switch (attribute.kind) {
    case "choice":
    case "level":
      return attribute.values.includes(value)
        ? { name, value }
        : refuse(unknownValueMessage(name, attribute.values, value));
    case "integer": {
      const number = parseInteger(value);
      if (number >= attribute.min && number <= attribute.max) return { name, value: String(number) };
      return refuse(`${quote(name)} runs from ${attribute.min} to ${attribute.max}, which leaves out ${number}.`);
    }
    case "date":
      parseDate(value);
      return { name, value };
  }
}
