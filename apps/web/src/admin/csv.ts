/** A spreadsheet would run a cell that starts with one of these as a formula. */
const FORMULA = /^[\s]*[=+\-@＝＋－＠]|^[\t\r]/;

/** CSV that opens as text in a spreadsheet. The byte order mark tells Excel that it is UTF-8. */
export function toCsv(rows: readonly (readonly string[])[]): string {
  const cell = (text: string): string => `"${(FORMULA.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  return `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}
