import { displayText, formatSize } from "@polyseal/client";
import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useSession } from "../app/session.ts";
import { formatDay } from "../ui/dates.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { Modal } from "../ui/Modal.tsx";
import { Callout, Loading } from "../ui/states.tsx";
import { useAdmin } from "./use-admin.ts";

export function LeaversFiles({ person, onClose }: { person: string; onClose: () => void }): ReactNode {
  const { vault, queries, notices } = useSession();
  const { organisation } = useAdmin();
  const [chosen, setChosen] = useState<string[]>([]);
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["leaver", organisation, person],
    queryFn: ({ pageParam }) => vault.leaversFiles(person, { organisation, before: pageParam }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ next }) => next,
    // Each look is an entry in the audit log, so none is made unasked.
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    retry: false,
  });
  const title = `Files of ${person}`;
  if (!data) {
    return (
      <Modal title={title} onClose={onClose}>
        <div className="dialog">
          <div className="dialog-body">
            {error ? <Callout tone="warning">{error.message}</Callout> : <Loading>Asking storage…</Loading>}
          </div>
          <div className="dialog-foot">
            <button type="button" className="button" onClick={onClose}>
              Close
            </button>
          </div>
        </div>
      </Modal>
    );
  }
  const remove = async (): Promise<void> => {
    const deleted = await vault.deleteLeaversFiles(person, {
      organisation,
      ids: chosen.length > 0 ? chosen : undefined,
    });
    await queries.invalidateQueries({ queryKey: ["admin"] });
    notices.show(`Deleted ${deleted} ${deleted === 1 ? "item" : "items"}.`);
  };
  const toggle = (id: string): void =>
    setChosen(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
  return (
    <FormDialog
      title={title}
      verb={chosen.length > 0 ? `Delete ${chosen.length}` : "Delete all"}
      onSubmit={remove}
      onClose={onClose}
    >
      <p className="aside">Names and contents are sealed, to admins too. Tick some to delete only those.</p>
      <ul className="records" aria-label="Files">
        {data.pages
          .flatMap(({ items }) => items)
          .map(({ id, kind, size, stored, trashed, policy }) => (
            <li key={id}>
              <label className="check grow">
                <input type="checkbox" checked={chosen.includes(id)} onChange={() => toggle(id)} />
                <span className="grow">
                  <bdi>{policy === null ? "Private" : displayText(policy)}</bdi>
                  <small>
                    {kind === "file" ? formatSize(size) : "Folder"} · {formatDay(stored)} · {id.slice(0, 8)}
                    {trashed !== null && " · in the trash"}
                  </small>
                </span>
              </label>
            </li>
          ))}
      </ul>
      {hasNextPage && (
        <button type="button" className="button small" onClick={() => fetchNextPage()}>
          Show older
        </button>
      )}
      <label className="check">
        <input type="checkbox" required />
        <span>This cannot be undone, and everyone they were shared with loses them</span>
      </label>
    </FormDialog>
  );
}
