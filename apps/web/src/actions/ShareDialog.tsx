import type { Entry } from "@polyseal/client";
import { narrows, print } from "@polyseal/policy";
import { type ReactNode, useMemo, useState } from "react";
import { useSession } from "../app/session.ts";
import { useDrive } from "../files/use-drive.ts";
import { entriesBelow, policyKey } from "../files/view.ts";
import { AudienceEditor } from "../policy/AudienceEditor.tsx";
import { useAudience } from "../policy/use-audience.ts";
import { reshare } from "../transfers/jobs.ts";
import { endOfDay } from "../ui/dates.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { Callout, Spinner } from "../ui/states.tsx";
import { counted, mention } from "../ui/words.ts";
import { Adoption, adopts } from "./Adoption.tsx";
import { perform } from "./action.ts";
import { HostedNote, LastDay, lastDayOf } from "./notes.tsx";

/** What a change reaches beside the item itself. */
function Reach({ entry, below }: { entry: Entry; below: Entry[] }): ReactNode {
  if (entry.kind === "file")
    return entry.version > 1 && <p className="aside">A change here is for all {entry.version} versions of the file.</p>;
  const own = below.filter(({ isMine }) => isMine);
  const [different, others] = [
    own.filter((item) => policyKey(item) !== policyKey(entry)).length,
    below.length - own.length,
  ];
  return (
    <p className="aside">
      This is the default for what is added to the folder. A change is also for your {counted(own.length, "item")} in
      it, in every version
      {different > 0 && (
        <strong>
          , of which {different} now {different === 1 ? "has" : "have"} other readers than the folder
        </strong>
      )}
      .{others > 0 && ` What others have added (${counted(others, "file")}) stays as it is.`}
    </p>
  );
}

export function ShareDialog({ entry, onClose }: { entry: Entry; onClose: () => void }): ReactNode {
  const session = useSession();
  const { entries, isComplete } = useDrive("mine");
  // What a change of a folder reaches must be known before it can be agreed to.
  const isKnown = entry.kind === "file" || isComplete;
  const below = useMemo(() => entriesBelow(entries, { folder: entry.id }), [entries, entry.id]);
  const audience = useAudience(entry.policy && print(entry.policy));
  const firstDay = lastDayOf(entry);
  const [lastDay, setLastDay] = useState(firstDay);
  const [reencrypt, setReencrypt] = useState(true);
  const [isForAll, setIsForAll] = useState(false);

  const { choice, resolved } = audience;
  const isChanged = choice !== undefined && (resolved ? print(resolved) : "Private") !== policyKey(entry);
  const own = useMemo(() => [entry, ...below.filter(({ isMine }) => isMine)], [entry, below]);
  const isMixed = own.some((item) => policyKey(item) !== policyKey(entry));
  const willReshare = choice !== undefined && (isChanged || isForAll);
  const isNarrower = useMemo(() => {
    const policies = new Map(own.map((item) => [policyKey(item), item.policy]));
    return willReshare && [...policies.values()].some((before) => narrows(before, resolved ?? null));
  }, [own, willReshare, resolved]);

  const submit = async (): Promise<void> => {
    if (lastDay !== firstDay) {
      await session.vault.drive.setExpiry([entry.id], lastDay ? endOfDay(lastDay) : null);
      await perform(session, Promise.resolve(), lastDay ? "The last day is set." : "It is shared with no end.");
    }
    if (willReshare) reshare(session, entry, { ...choice, adopt: adopts([entry]), reencrypt: isNarrower && reencrypt });
  };
  return (
    <FormDialog
      title={`Who can open ${mention([entry])}?`}
      verb="Save"
      wide
      isReady={choice !== undefined && isKnown}
      onSubmit={submit}
      onClose={onClose}
    >
      {isKnown ? (
        <Reach entry={entry} below={below} />
      ) : (
        <p className="aside row">
          <Spinner /> Counting what the folder holds…
        </p>
      )}
      <HostedNote file={entry} />
      <Adoption entries={[entry]} />
      <AudienceEditor audience={audience} />
      {isMixed && !isChanged && (
        <label className="check">
          <input type="checkbox" checked={isForAll} onChange={({ target }) => setIsForAll(target.checked)} />
          <span>Give these readers to all of my items in the folder</span>
        </label>
      )}
      {isNarrower && (
        <Callout tone="warning">
          <p>
            Some who can open this now will be left out. Storage will refuse them, but any who have listed or opened it
            could have kept its key.
          </p>
          <label className="check">
            <input type="checkbox" checked={reencrypt} onChange={({ target }) => setReencrypt(target.checked)} />
            <span>
              <strong>Re-encrypt it</strong>, so that a kept key opens nothing in storage. This downloads and uploads it
              again. Copies that people have saved stay theirs.
            </span>
          </label>
        </Callout>
      )}
      {audience.mode !== "private" && <LastDay value={lastDay} onChange={setLastDay} />}
    </FormDialog>
  );
}
