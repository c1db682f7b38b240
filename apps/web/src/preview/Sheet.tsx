import { type ReactNode, useMemo } from "react";
import { tableOf } from "./delimited.ts";
import { WideTable } from "./WideTable.tsx";

// Drawing more would hold up the page.
const MAX_ROWS = 200;
const MAX_COLUMNS = 60;

const cells = (Cell: "th" | "td", row: string[]): ReactNode =>
  Object.entries(row).map(([place, text]) => <Cell key={place}>{text}</Cell>);

/** More than a few lines are folded away, so that the table is in sight. */
function Notes({ lines }: { lines: string[] }): ReactNode {
  const text = <pre>{lines.join("\n")}</pre>;
  if (lines.length <= 4) return text;
  return (
    <details>
      <summary>{lines.length} lines above the table</summary>
      {text}
    </details>
  );
}

/** CSV or TSV as a table, or `plain` if it is none. `isCut` says that the file goes on after the text. */
export function Sheet({ text, isCut, plain }: { text: string; isCut: boolean; plain: ReactNode }): ReactNode {
  const { notes = [], rows: all = [] } = useMemo(() => tableOf(text, MAX_ROWS + 2), [text]) ?? {};
  const [heading, ...rows] = all;
  if (!heading || all.some((row) => row.length > MAX_COLUMNS)) return plain;
  // The last row read is either one too many, or may be half of one.
  const isPart = isCut || rows.length > MAX_ROWS;
  const shown = isPart ? rows.slice(0, -1) : rows;
  return (
    <div className="sheet">
      {notes.length > 0 && <Notes lines={notes} />}
      <WideTable>
        <thead>
          <tr>{cells("th", heading)}</tr>
        </thead>
        <tbody>
          {Object.entries(shown).map(([place, row]) => (
            <tr key={place}>{cells("td", row)}</tr>
          ))}
        </tbody>
      </WideTable>
      {isPart && <p className="aside">These are the first {shown.length} rows. Download it for the rest.</p>}
    </div>
  );
}
