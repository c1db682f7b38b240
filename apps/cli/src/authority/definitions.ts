import type { Definition } from "@polyseal/authority";
import { PolysealError, quote } from "@polyseal/client";
import { parseInteger } from "@polyseal/policy";

export interface DefineOptions {
  choices?: string;
  levels?: string;
  range?: string;
  date?: boolean;
  description?: string;
}

export function definitionOf(name: string, { choices, levels, range, date, description }: DefineOptions): Definition {
  const common = { name, description };
  if (choices !== undefined) return { ...common, kind: "choice", values: choices.split(",") };
  if (levels !== undefined) return { ...common, kind: "level", values: levels.split(",") };
  if (range === undefined) return { ...common, kind: date ? "date" : "flag" };
  const [min, max, ...rest] = range.split("..").map((part) => part.trim());
  if (!min || !max || rest.length > 0)
    throw new PolysealError("bad-input", `${quote(range)} is not a range. Write it like 0..99.`);
  return { ...common, kind: "integer", min: parseInteger(min), max: parseInteger(max) };
}
