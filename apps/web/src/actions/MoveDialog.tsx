import { displayText, type Entry, type IndexedEntry } from "@polyseal/client";
import { ArrowUp, ChevronRight, Folder } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Session, useSession } from "../app/session.ts";
import { useDrive, useMayAdd } from "../files/use-drive.ts";
import { foldersAbove, policyKey, sorted } from "../files/view.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { mention } from "../ui/words.ts";
import { Adoption, adopts } from "./Adoption.tsx";
import { idsOf, perform } from "./action.ts";
import { HostNote } from "./notes.tsx";

async function moveBack({ vault }: Session, entries: readonly Entry[]): Promise<void> {
  for (const parent of new Set(entries.map((entry) => entry.parent)))
    await vault.drive.amend(idsOf(entries.filter((entry) => entry.parent === parent)), { parent });
}

export function MoveDialog({ entries, onClose }: { entries: readonly Entry[]; onClose: () => void }): ReactNode {
  const session = useSession();
  const { entries: all } = useDrive("mine");
  const mayAdd = useMayAdd();
  const [into, setInto] = useState<IndexedEntry>();
  const [moving, areFiles] = [new Set(idsOf(entries)), entries.every(({ kind }) => kind === "file")];
  const takes = (folder: IndexedEntry): boolean =>
    folder.kind === "folder" && !moving.has(folder.id) && mayAdd(folder) && (folder.isMine || areFiles);
  const shownIn = (folder: IndexedEntry): IndexedEntry | undefined => foldersAbove(all, folder).findLast(takes);
  const inside = [...all.values()].filter(
    (folder) =>
      takes(folder) && shownIn(folder)?.id === into?.id && !foldersAbove(all, folder).some(({ id }) => moving.has(id)),
  );
  const place = into ? `“${displayText(into.name)}”` : "My files";

  const submit = async (): Promise<void> => {
    const work = session.vault.drive.amend(idsOf(entries), { parent: into?.id ?? null, adopt: adopts(entries) });
    await work.finally(() => session.drive.changed());
    session.notices.show(`Moved ${mention(entries)} to ${place}.`, "done", () =>
      perform(session, moveBack(session, entries), `Moved ${mention(entries)} back.`),
    );
  };
  return (
    <FormDialog title={`Move ${mention(entries)}`} verb="Move here" onSubmit={submit} onClose={onClose}>
      <div className="row">
        <button
          type="button"
          className="icon-button"
          aria-label="Up one folder"
          onClick={() => setInto(into && shownIn(into))}
        >
          <ArrowUp aria-hidden />
        </button>
        <strong aria-live="polite">
          <bdi>{into ? displayText(into.name) : "My files"}</bdi>
        </strong>
      </div>
      <ul className="folder-list" aria-label="Folders">
        {sorted(inside, { column: "name", sign: 1 }).map((folder) => (
          <li key={folder.id}>
            <button type="button" onClick={() => setInto(folder)}>
              <Folder className="file-icon folder" aria-hidden />
              <bdi className="grow">{displayText(folder.name)}</bdi>
              <ChevronRight aria-hidden />
            </button>
          </li>
        ))}
        {inside.length === 0 && <li className="aside">No folders in here.</li>}
      </ul>
      {into && entries.some((entry) => policyKey(entry) !== policyKey(into)) && (
        <p className="aside">
          Moving does not change who can open something, and this folder is shared with others than that.
        </p>
      )}
      <HostNote folder={into} />
      <Adoption entries={entries} />
    </FormDialog>
  );
}
