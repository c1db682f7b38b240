// From a directory export's text to what each person should hold.

import { type Attribute, type Holding, holdingOf, normalizeName, printHolding } from "@polyseal/policy";
import { type GlobalId, PolysealError, present } from "@polyseal/primitives";
import { readYesOrNo } from "./columns.ts";
import { atLine, type Listed } from "./listing.ts";

export interface Wish {
  line: number;
  active: boolean;
  holdings: Holding[];
}

/** Spreadsheets and directories write a date with slashes, or with a time after it. Only year-first forms are sure. */
function plainDate(cell: string): string {
  const [, year, month = "", day = ""] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\d\d?:\d\d.*)?$/.exec(cell) ?? [];
  return year ? `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}` : cell;
}

/** A choice takes any value: the caller adds new ones to the catalogue. */
export function holdingsIn(cell: string, attribute: Attribute | string): Holding[] {
  if (cell === "") return [];
  if (typeof attribute === "string") return [{ name: attribute, value: normalizeName(cell) }];
  const { name, kind } = attribute;
  if (kind === "choice") return [{ name, value: normalizeName(cell) }];
  if (kind === "flag") return readYesOrNo(cell) ? [{ name, value: null }] : [];
  return [holdingOf(attribute, kind === "date" ? plainDate(cell) : cell)];
}

/**
 * `mapped` has the attribute of each of the listing's values, or only its name if it is to become a choice. Someone
 * who is not active gets nothing. Rows that repeat a person must agree.
 */
export function wishesOf(
  listing: readonly Listed[],
  mapped: readonly (Attribute | string)[],
  granted: readonly Holding[],
): Map<GlobalId, Wish> {
  const wishes = new Map<GlobalId, Wish>();
  const summary = ({ active, holdings }: Wish): string =>
    active ? holdings.map(printHolding).sort().join(", ") || "no attributes" : "not active";
  for (const { line, id, active, values } of listing) {
    atLine(line, () => {
      const all = active ? [...values.flatMap((cell, i) => holdingsIn(cell, present(mapped[i]))), ...granted] : [];
      const wish = {
        line,
        active,
        holdings: [...new Map(all.map((holding) => [printHolding(holding), holding])).values()],
      };
      const earlier = wishes.get(id);
      if (!earlier) wishes.set(id, wish);
      else if (summary(earlier) !== summary(wish)) {
        throw new PolysealError(
          "bad-input",
          `${id} has (${summary(wish)}) here, and (${summary(earlier)}) on line ${earlier.line}.`,
        );
      }
    });
  }
  return wishes;
}
