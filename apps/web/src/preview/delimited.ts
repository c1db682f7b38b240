import { CsvError, parse } from "csv-parse/browser/esm/sync";

const DELIMITERS = [",", ";", "\t"];
/** The lines that Excel and PowerShell put before the first row. */
const PREAMBLE = /^(sep=.|#TYPE .*)\r?\n/;
/** Enough for a heading. */
const START = 8192;

/** Undefined if a quotation is never closed, since the cells would then be a guess. */
function split(text: string, delimiter: string, maxRows: number): string[][] | undefined {
  try {
    return parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      to: maxRows,
    });
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}

/** The first rows of CSV or TSV text, by the delimiter that gives its heading most cells. Undefined if it is no table. */
export function rowsOf(text: string, maxRows: number): string[][] | undefined {
  const body = text.replace(PREAMBLE, "");
  const widths = DELIMITERS.map((delimiter) => split(body.slice(0, START), delimiter, 1)?.[0]?.length ?? 0);
  const widest = Math.max(...widths);
  const delimiter = DELIMITERS[widths.indexOf(widest)];
  return delimiter && widest > 1 ? split(body, delimiter, maxRows) : undefined;
}
