import { describeSender, displayText, formatSize, type ListedEntry } from "@polyseal/client";
import { ArrowDown, ArrowUp, Download, History, ShieldAlert, ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { useSession } from "../app/session.ts";
import { PolicyChips } from "../policy/PolicyChips.tsx";
import { formatRecent } from "../ui/dates.ts";
import { useSelection } from "../ui/use-selection.ts";
import { CopyLink } from "./CopyLink.tsx";
import { FileIcon } from "./FileIcon.tsx";

const collator = new Intl.Collator(undefined, { numeric: true });

const ORDERS = {
  name: (a, b) => collator.compare(a.name, b.name),
  sender: (a, b) => collator.compare(describeSender(a.sender), describeSender(b.sender)),
  size: (a, b) => a.size - b.size,
  date: (a, b) => a.stored - b.stored,
} satisfies Record<string, (a: ListedEntry, b: ListedEntry) => number>;

type Column = keyof typeof ORDERS;

function Row({
  entry,
  isSelected,
  onSelect,
}: {
  entry: ListedEntry;
  isSelected: boolean;
  onSelect: () => void;
}): ReactNode {
  const { transfers } = useSession();
  const { id, kind, sender, isMine } = entry;
  const name = displayText(entry.name);
  return (
    <tr className={isSelected ? "selected" : undefined}>
      <td className="select">
        {kind === "file" && (
          <input type="checkbox" aria-label={`Select ${name}`} checked={isSelected} onChange={onSelect} />
        )}
      </td>
      <td className="name">
        <div className="row">
          <Link to={`/${kind}/${id}`} title={name}>
            <FileIcon {...entry} />
            <bdi>{name}</bdi>
          </Link>
          {isMine && entry.stale && (
            <History className="quiet" role="img" aria-label="Sealed before a removal">
              <title>Sealed before a removal</title>
            </History>
          )}
        </div>
      </td>
      {sender.verified ? (
        <td className="sender">
          <span title={sender.id}>{isMine ? "Me" : sender.id}</span>
          <small title={describeSender(sender)}>
            {sender.deviceRemoved ? (
              <ShieldAlert role="img" aria-label="From a removed device. Vouched for by" />
            ) : (
              <ShieldCheck role="img" aria-label="Vouched for by" />
            )}{" "}
            {sender.vouchedBy}
            {sender.deviceRemoved && ", removed device"}
          </small>
        </td>
      ) : (
        <td className="sender">Unverified</td>
      )}
      <td className="policy">
        <PolicyChips policy={entry.policy} />
      </td>
      <td className="size">{kind === "file" && formatSize(entry.size)}</td>
      <td className="date">{formatRecent(entry.stored)}</td>
      <td className="actions">
        <CopyLink id={id} name={name} compact />
        {kind === "file" && (
          <button
            type="button"
            className="icon-button"
            aria-label={`Download ${name}`}
            title="Download"
            onClick={() => transfers.download(entry)}
          >
            <Download aria-hidden />
          </button>
        )}
      </td>
    </tr>
  );
}

export function FileTable({ entries, label }: { entries: ListedEntry[]; label: string }): ReactNode {
  const { transfers } = useSession();
  const [order, setOrder] = useState<{ column: Column; sign: 1 | -1 }>({ column: "date", sign: -1 });
  const rows = entries.toSorted(
    (a, b) => Number(b.kind === "folder") - Number(a.kind === "folder") || order.sign * ORDERS[order.column](a, b),
  );
  const files = rows.filter(({ kind }) => kind === "file");
  const { selected, isAll, has, toggle, toggleAll, clear } = useSelection(files);

  const downloadSelected = (): void => {
    for (const entry of selected) transfers.download(entry);
    clear();
  };
  const heading = (column: Column, text: string): ReactNode => {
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
      <table className="files" aria-label={label}>
        <thead>
          <tr>
            <th className="select">
              <input type="checkbox" aria-label="Select all files" checked={isAll} onChange={toggleAll} />
            </th>
            {heading("name", "Name")}
            {heading("sender", "Sender")}
            <th className="policy">Who can open it</th>
            {heading("size", "Size")}
            {heading("date", "Added")}
            <th className="actions">
              <span className="unseen">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((entry) => (
            <Row key={entry.id} entry={entry} isSelected={has(entry.id)} onSelect={() => toggle(entry.id)} />
          ))}
        </tbody>
      </table>
      {selected.length > 0 && (
        <div className="selection">
          <strong>{selected.length} selected</strong>
          <button type="button" className="button small primary" onClick={downloadSelected}>
            <Download aria-hidden /> Download
          </button>
          <button type="button" className="button small" onClick={clear}>
            Clear
          </button>
        </div>
      )}
    </>
  );
}
