import { CsvError, type Options, parse } from "csv-parse/browser/esm/sync";

export interface Table {
  /** The lines above the heading, such as a title or an instrument's settings. */
  notes: string[];
  /** The heading comes first. */
  rows: string[][];
}

interface Shape {
  delimiter: string;
  /** The heading's place among the rows. */
  heading: number;
  /** The commonest number of cells, and how many rows have it. */
  width: number;
  agreeing: number;
}

const DELIMITERS = [",", ";", "\t"];
/** The lines that Excel and PowerShell put before the first row. */
const PREAMBLE = /^(sep=.|#TYPE .*)\r?\n/;
/** Enough to tell the table's shape. */
const START = 8192;

/** Undefined if a quotation is never closed, since the cells would then be a guess. */
function split(text: string, options: Options): string[][] | undefined {
  try {
    return parse(text, {
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      ...options,
    });
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}

function shapeOf(text: string, delimiter: string): Shape {
  const widths = split(text.slice(0, START), { delimiter, skip_records_with_error: true })?.map((row) => row.length);
  const counts = new Map<number, number>();
  for (const width of widths ?? []) counts.set(width, (counts.get(width) ?? 0) + 1);
  const [width = 0, agreeing = 0] = [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || b - a)[0] ?? [];
  // A heading can be one cell short: R gives row names none, and some programs end each later row with a delimiter.
  return { delimiter, width, agreeing, heading: widths?.findIndex((cells) => cells >= Math.max(2, width - 1)) ?? 0 };
}

/** The first rows of CSV or TSV text, by the delimiter that gives most rows one width. Undefined if it is no table. */
export function tableOf(text: string, maxRows: number): Table | undefined {
  const body = text.replace(PREAMBLE, "");
  const [shape] = DELIMITERS.map((delimiter) => shapeOf(body, delimiter))
    .filter(({ width }) => width > 1)
    .sort((a, b) => b.agreeing - a.agreeing || b.width - a.width);
  if (!shape) return undefined;
  const { delimiter, heading } = shape;
  const all = split(body, { delimiter, to: heading + maxRows });
  return all && { notes: all.slice(0, heading).map((row) => row.join(delimiter)), rows: all.slice(heading) };
}
