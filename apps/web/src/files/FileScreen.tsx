import { displayText, type Entry, hasCode } from "@polyseal/client";
import { print } from "@polyseal/policy";
import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, Download, FileKey, History } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, Navigate, useParams } from "react-router";
import { useObserved } from "../app/observable.ts";
import { useOnline } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { rememberFile } from "../enrolment/memory.ts";
import { formatMoment } from "../ui/dates.ts";
import { Loading } from "../ui/states.tsx";
import { CopyLink } from "./CopyLink.tsx";
import { FileView, hasPreview } from "./FileView.tsx";
import { Refusal } from "./Refusal.tsx";

function StoredFile({ entry }: { entry: Entry }): ReactNode {
  const { vault, transfers } = useSession();
  const { id, version, policy, isMine, stale } = entry;
  const text = useQuery({
    queryKey: ["text", id, version],
    queryFn: () => vault.text(id),
    enabled: hasPreview(entry),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const download = useObserved(transfers).findLast(
    (transfer) => transfer.direction === "download" && transfer.id === id,
  );
  const damage = download?.error?.kind === "damaged" ? download.error : null;
  if (damage || text.error) return <Refusal error={damage ?? text.error} retry={text.refetch} />;
  return (
    <FileView
      {...entry}
      when={`added ${formatMoment(entry.stored)}${version > 1 ? ` · version ${version}` : ""}`}
      facts={{ "File id": id, ...(policy && { Policy: print(policy) }) }}
      preview={
        hasPreview(entry) ? text.data === undefined ? <Loading>Opening…</Loading> : <pre>{text.data}</pre> : undefined
      }
      note={
        isMine &&
        stale && (
          <p className="aside row">
            <History aria-hidden /> Sealed before a removal: someone who has lost one of these attributes since could
            still open a copy.
          </p>
        )
      }
      actions={
        <div className="row">
          <CopyLink id={id} name={displayText(entry.name)} />
          <button type="button" className="button" onClick={() => transfers.download(entry, true)}>
            <FileKey aria-hidden /> Save sealed
          </button>
          <button type="button" className="button primary" onClick={() => transfers.download(entry)}>
            <Download aria-hidden /> Download
          </button>
        </div>
      }
    />
  );
}

export function FileScreen(): ReactNode {
  const { id = "" } = useParams();
  const { vault } = useSession();
  const { data: entry, error, refetch } = useOnline(["entry", id], () => vault.entry(id));
  useEffect(() => {
    // What is lacking may come with an invitation, which should then lead back here.
    if (hasCode(error, "no-access")) rememberFile(id);
  }, [error, id]);

  if (!error && entry?.kind === "folder") return <Navigate to={`/folder/${id}`} replace />;
  const isMine = !error && entry?.isMine;
  return (
    <div className="page">
      <nav className="breadcrumbs" aria-label="Back">
        <Link to={isMine ? "/" : "/shared"}>
          <ArrowLeft aria-hidden /> {isMine ? "My files" : "Shared with me"}
        </Link>
      </nav>
      {error ? (
        <Refusal error={error} retry={refetch} />
      ) : entry ? (
        <StoredFile entry={entry} />
      ) : (
        <Loading>Opening the file…</Loading>
      )}
    </div>
  );
}
