import { displayText, toCsv } from "@polyseal/client";
import { useMutation } from "@tanstack/react-query";
import { Download, SearchX, ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSession } from "../app/session.ts";
import { save } from "../transfers/save.ts";
import { formatMoment } from "../ui/dates.ts";
import { SearchBox } from "../ui/SearchBox.tsx";
import { Callout, Empty, Failed, Loading } from "../ui/states.tsx";
import { useAdmin, useAdminQuery } from "./use-admin.ts";

export function AuditLog(): ReactNode {
  const { ask, organisation } = useAdmin();
  const { notices } = useSession();
  const [query, setQuery] = useState<{ search: string; before?: number }>({ search: "" });
  const { data, error, refetch } = useAdminQuery("audit", query);
  const task = useMutation({ mutationFn: (work: () => Promise<void>) => work() });

  const verify = async (): Promise<void> =>
    notices.show(`The log is whole: ${(await ask("verifyAudit", {})).entries} entries.`);
  const exportAll = async (): Promise<void> => {
    const rows = [["entry", "time", "who", "action", "subject", "detail"]];
    for (let before: number | null | undefined; before !== null; ) {
      const page: NonNullable<typeof data> = await ask("audit", { search: query.search, before });
      rows.push(
        ...page.entries.map(({ position, time, actor, action, subject, detail }) => [
          String(position),
          new Date(time).toISOString(),
          actor,
          action,
          subject,
          detail,
        ]),
      );
      before = page.next;
    }
    save(new Blob([toCsv(rows)], { type: "application/octet-stream" }), `${organisation} audit log.csv`);
  };

  if (error) return <Failed title="The log could not be read" error={error} retry={refetch} />;
  if (!data) return <Loading>Loading the log…</Loading>;
  return (
    <>
      <div className="page-head">
        <SearchBox
          label="Filter by person or action"
          value={query.search}
          onChange={(search) => setQuery({ search })}
        />
        <div className="row">
          <button type="button" className="button" disabled={task.isPending} onClick={() => task.mutate(verify)}>
            <ShieldCheck aria-hidden /> Verify
          </button>
          <button type="button" className="button" disabled={task.isPending} onClick={() => task.mutate(exportAll)}>
            <Download aria-hidden /> Export
          </button>
        </div>
      </div>
      {task.error && <Callout tone="danger">{task.error.message}</Callout>}
      {data.entries.length === 0 && (
        <Empty icon={SearchX} title="Nothing matches">
          Try part of an e-mail address, or an action such as “revoke”.
        </Empty>
      )}
      <ul className="records" aria-label="Audit log">
        {data.entries.map(({ position, time, actor, action, subject, detail }) => (
          <li key={position}>
            <span className="grow wide">
              <strong>{action}</strong> <bdi>{displayText(subject)}</bdi>
              <small>
                <bdi>{displayText(detail.length > 160 ? `${detail.slice(0, 160)}…` : detail)}</bdi>
              </small>
            </span>
            <small>
              {displayText(actor)} · {formatMoment(time)}
            </small>
          </li>
        ))}
      </ul>
      <div className="row">
        {query.before !== undefined && (
          <button type="button" className="button small" onClick={() => setQuery({ search: query.search })}>
            Newest
          </button>
        )}
        {data.next !== null && (
          <button
            type="button"
            className="button small"
            onClick={() => setQuery({ ...query, before: data.next ?? undefined })}
          >
            Older
          </button>
        )}
      </div>
    </>
  );
}
