import { PolysealError, quote } from "@polyseal/primitives";

export const OPERATORS = ["=", "<", "<=", ">", ">="] as const;
export type Operator = (typeof OPERATORS)[number];

/** Both ends included. */
export interface Range {
  min: number;
  max: number;
}

/** Small enough that every interval's end is an exact JavaScript number. */
export const MAX_INTEGER = 10 ** 15;

const DAY = 86_400_000;
const FIRST_DAY = Date.UTC(1900, 0, 1);
/** Days from 1900-01-01, to the year 2258. */
export const DATE_RANGE: Range = { min: 0, max: 2 ** 17 - 1 };

export const dateOfDay = (day: number): string => new Date(FIRST_DAY + day * DAY).toISOString().slice(0, 10);

/** Undefined unless the text is a real date in range, written YYYY-MM-DD. */
export function dayOfDate(text: string): number | undefined {
  const day = /^\d{4}-\d\d-\d\d$/.test(text) ? (Date.parse(text) - FIRST_DAY) / DAY : Number.NaN;
  return day >= DATE_RANGE.min && day <= DATE_RANGE.max && dateOfDay(day) === text ? day : undefined;
}

/** Fails with `bad-input`. */
export function parseDate(text: string): number {
  const day = dayOfDate(text);
  if (day !== undefined) return day;
  const ambiguous = /^\d\d?[/.-]\d\d?[/.-]\d{2,4}$/.test(text) ? " Day and month could be read either way round." : "";
  throw new PolysealError(
    "bad-input",
    `${quote(text)} is not a date from 1900-01-01 to ${dateOfDay(DATE_RANGE.max)}.${ambiguous} Write it as YYYY-MM-DD.`,
  );
}

/** Fails with `bad-input`. */
export function parseInteger(text: string): number {
  if (/^[-+]?\d+$/.test(text) && Math.abs(Number(text)) <= MAX_INTEGER) return Number(text) || 0;
  throw new PolysealError("bad-input", `${quote(text)} is not a whole number from -10^15 to 10^15.`);
}

/** The values in range that meet the comparison, or undefined if none does. */
export function meeting(op: Operator, value: number, range: Range): Range | undefined {
  const min = Math.max(range.min, op === ">" ? value + 1 : op[0] === "<" ? range.min : value);
  const max = Math.min(range.max, op === "<" ? value - 1 : op[0] === ">" ? range.max : value);
  return min <= max ? { min, max } : undefined;
}

function widthOf(range: Range): number {
  let width = 1;
  while (width <= range.max - range.min) width *= 2;
  return width;
}

/**
 * The aligned power-of-two intervals that hold a value, counted from the range's start. Intervals rather than single
 * bits: someone who held two values over time could mix their bits into a third.
 */
export function intervalsHolding(value: number, range: Range): Range[] {
  const intervals: Range[] = [];
  for (let size = widthOf(range); size >= 1; size /= 2) {
    const min = value - ((value - range.min) % size);
    intervals.push({ min, max: min + size - 1 });
  }
  return intervals;
}

/** The fewest such intervals that cover `wanted`, in rising order. They may run past the range's end, where nobody is. */
export function intervalsCovering(wanted: Range, range: Range): Range[] {
  const visit = (min: number, size: number): Range[] => {
    const max = min + size - 1;
    if (min > wanted.max || max < wanted.min) return [];
    if (min >= wanted.min && Math.min(max, range.max) <= wanted.max) return [{ min, max }];
    return [...visit(min, size / 2), ...visit(min + size / 2, size / 2)];
  };
  return visit(range.min, widthOf(range));
}
