import { displayText, formatSize } from "@polyseal/client";
import { ArrowDownToLine, ArrowUpFromLine, ChevronDown, ChevronUp, CircleAlert, CircleCheck, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useObserved } from "../app/observable.ts";
import { useSession } from "../app/session.ts";
import { CopyLink } from "../files/CopyLink.tsx";
import { isActive, type Transfer } from "./transfers.ts";

function pace({ done, total, started }: Transfer): string {
  const speed = done / ((Date.now() - started) / 1000);
  if (!(speed > 0 && Number.isFinite(speed))) return "Starting…";
  const seconds = Math.ceil((total - done) / speed);
  const left =
    seconds < 90
      ? `${seconds} s`
      : seconds < 5400
        ? `${Math.round(seconds / 60)} min`
        : `${Math.round(seconds / 3600)} h`;
  return `${formatSize(done)} of ${formatSize(total)} · ${formatSize(speed)}/s · ${left} left`;
}

function statusOf(transfer: Transfer): string {
  const { state, direction, error, total } = transfer;
  if (state === "waiting") return "Waiting";
  if (state === "running") return pace(transfer);
  if (state === "done")
    return `${direction === "upload" ? "Sealed and uploaded" : "Downloaded"} · ${formatSize(total)}`;
  return `${error?.message ?? "Cancelled."}${direction === "download" ? " Nothing was saved." : ""}`;
}

function TransferRow({ transfer }: { transfer: Transfer }): ReactNode {
  const { transfers } = useSession();
  const { state, direction, done, total, id, error } = transfer;
  const name = displayText(transfer.name);
  const Icon =
    state === "done"
      ? CircleCheck
      : state === "failed"
        ? CircleAlert
        : direction === "upload"
          ? ArrowUpFromLine
          : ArrowDownToLine;
  return (
    <li className={state}>
      <Icon aria-hidden />
      <div className="grow">
        <bdi className="name">{name}</bdi>
        {state === "running" && <progress value={done} max={total || 1} aria-label={name} />}
        <small role={state === "failed" ? "alert" : undefined}>{statusOf(transfer)}</small>
      </div>
      {isActive(transfer) && (
        <button
          type="button"
          className="icon-button"
          aria-label={`Cancel ${name}`}
          onClick={() => transfers.cancel(transfer)}
        >
          <X aria-hidden />
        </button>
      )}
      {(state === "failed" || state === "cancelled") && (
        <button type="button" className="button small" onClick={() => transfers.retry(transfer)}>
          {error?.code === "stale-descriptor" ? "Seal anyway" : "Retry"}
        </button>
      )}
      {state === "done" && direction === "upload" && id && <CopyLink id={id} name={name} compact />}
    </li>
  );
}

export function Tray(): ReactNode {
  const { transfers } = useSession();
  const all = useObserved(transfers);
  const [isOpen, setIsOpen] = useState(true);
  if (all.length === 0) return null;
  const active = all.filter(isActive).length;
  const failed = all.filter(({ state }) => state === "failed").length;
  return (
    <section className="tray" aria-label="Transfers">
      <div className="row">
        <h2 className="grow" aria-live="polite">
          {active > 0 ? `${active} in progress` : failed > 0 ? `${failed} failed` : "Transfers finished"}
        </h2>
        <button
          type="button"
          className="icon-button"
          aria-label={isOpen ? "Hide transfers" : "Show transfers"}
          onClick={() => setIsOpen(!isOpen)}
        >
          {isOpen ? <ChevronDown aria-hidden /> : <ChevronUp aria-hidden />}
        </button>
        {active < all.length && (
          <button
            type="button"
            className="icon-button"
            aria-label="Clear finished transfers"
            onClick={() => transfers.clearFinished()}
          >
            <X aria-hidden />
          </button>
        )}
      </div>
      {isOpen && (
        <ul>
          {all.map((transfer) => (
            <TransferRow key={transfer.key} transfer={transfer} />
          ))}
        </ul>
      )}
    </section>
  );
}
