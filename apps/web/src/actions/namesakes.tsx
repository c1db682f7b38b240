// Two things in one place may have the same name, but nobody should make that happen unawares.

import type { Entry } from "@polyseal/client";
import { type ReactNode, useState } from "react";
import { useSession } from "../app/session.ts";
import type { Entries } from "../files/drive-store.ts";
import { Callout } from "../ui/states.tsx";
import { mention } from "../ui/words.ts";

/** The person's own files, or folders, directly in a folder or at the top, by name. */
export function ownByName(entries: Entries, kind: Entry["kind"], folder: string | null): Map<string, Entry> {
  const here = [...entries.values()].filter(
    (entry) => entry.isMine && entry.kind === kind && entry.trashed === null && entry.folder === folder,
  );
  return new Map(here.map((entry) => [entry.name, entry]));
}

interface Props {
  kind: Entry["kind"];
  folder: string | null;
  names: string[];
}

export function NamesTaken({ kind, folder, names }: Props): ReactNode {
  const { drive } = useSession();
  // As it was when the dialog opened, or what the dialog itself makes would count.
  const [here] = useState(() => ownByName(drive.get().entries, kind, folder));
  const taken = names.flatMap((name) => here.get(name.trim()) ?? []);
  if (taken.length === 0) return null;
  return (
    <Callout tone="warning">
      {taken.length === 1
        ? `There is a ${kind} called ${mention(taken)} here already. You will have two.`
        : `${taken.length} ${kind}s here have these names already. You will have two of each.`}
    </Callout>
  );
}
