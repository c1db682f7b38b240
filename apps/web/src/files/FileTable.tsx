import type { IndexedEntry } from "@polyseal/client";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type CSSProperties, type ReactNode, useMemo, useRef, useState } from "react";
import { useSelection } from "../ui/use-selection.ts";
import { useWindow } from "../ui/use-window.ts";
import { FileRow } from "./FileRow.tsx";
import { SelectionBar } from "./SelectionBar.tsx";
import { type Order, sorted } from "./view.ts";

/** A longer list draws only the rows in sight. A shorter one is all there, for the browser's own search. */
const MAX_DRAWN = 60;

interface Props {
  entries: IndexedEntry[];
  label: string;
  pathOf: (entry: IndexedEntry) => string;
}

export function FileTable({ entries, label, pathOf }: Props): ReactNode {
  const [order, setOrder] = useState<Order>({ column: "date", sign: -1 });
  const rows = useMemo(() => sorted(entries, order), [entries, order]);
  const { selected, isAll, has, toggle, toggleAll, clear } = useSelection(rows);
  const body = useRef<HTMLTableSectionElement>(null);
  const isLong = rows.length > MAX_DRAWN;
  const { start, end, above, below } = useWindow(body, rows.length, isLong);
  const gaps = { "--above": `${above}px`, "--below": `${below}px` };

  const heading = (column: Order["column"], text: string): ReactNode => {
    const sign = order.column === column ? order.sign : undefined;
    return (
      <th className={column} aria-sort={sign && (sign === 1 ? "ascending" : "descending")}>
        <button type="button" onClick={() => setOrder({ column, sign: sign === 1 ? -1 : 1 })}>
          {text} {sign && (sign === 1 ? <ArrowUp aria-hidden /> : <ArrowDown aria-hidden />)}
        </button>
      </th>
    );
  };

  return (
    <>
      <table className={isLong ? "files drive long" : "files drive"} aria-label={label} aria-rowcount={rows.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            <th className="select">
              <input type="checkbox" aria-label="Select all" checked={isAll} onChange={toggleAll} />
            </th>
            {heading("name", "Name")}
            {heading("sender", "Sender")}
            <th className="policy">Who can open it</th>
            {heading("size", "Size")}
            {heading("date", rows[0]?.trashed ? "Deleted" : "Added")}
            <th className="actions">
              <span className="unseen">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody
          ref={body}
          style={gaps as CSSProperties}
          onChange={({ target }) => target instanceof HTMLInputElement && toggle(target.value)}
        >
          {rows.slice(start, end).map((entry, i) => (
            <FileRow
              key={entry.id}
              entry={entry}
              position={start + i + 2}
              path={pathOf(entry)}
              isSelected={has(entry.id)}
            />
          ))}
        </tbody>
      </table>
      {selected.length > 0 && <SelectionBar entries={selected} onDone={clear} />}
    </>
  );
}
