/** A spreadsheet would run a cell that starts with one of these as a formula. */
const FORMULA = /^[\s]*[=+\-@＝＋－＠]|^[\t\r]/;

/** CSV that opens as text in a spreadsheet. The byte order mark tells Excel that it is UTF-8. */
export function toCsv(rows: readonly (readonly string[])[]): string {
  const cell = (text: string): string => `"${(FORMULA.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  return `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}

/** `attributes` are `name` or `name=value`. */
export function peopleAsCsv(people: readonly { id: string; active: boolean; attributes: readonly string[] }[]): string {
  const rows = people.map(({ id, active, attributes }) => [id, active ? "yes" : "no", attributes.join("; ")]);
  return toCsv([["email", "active", "attributes"], ...rows]);
}
