import { displayText, type Entry, formatSize } from "@polyseal/client";
import { policyForPeople, print } from "@polyseal/policy";
import { Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { useSession } from "../app/session.ts";
import { FileIcon } from "../files/FileIcon.tsx";
import { AudienceEditor } from "../policy/AudienceEditor.tsx";
import { useAudience } from "../policy/use-audience.ts";
import { upload } from "../transfers/jobs.ts";
import { filesIn, type Picked, sizeOf } from "../transfers/picked.ts";
import { endOfDay, formatDay } from "../ui/dates.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { Callout } from "../ui/states.tsx";
import { counted, mention } from "../ui/words.ts";
import { Adoption } from "./Adoption.tsx";
import { HostedNote, HostNote, LastDay, lastDayOf } from "./notes.tsx";

interface Props {
  items: Picked[];
  /** Its policy is the default. */
  folder?: Entry;
  /** The file that this is a new version of. */
  replace?: Entry;
  /** The file whose sender this is for. */
  reply?: Entry;
  onClose: () => void;
}

/** Policy text, null for private, or empty for a fresh start. */
function firstPolicy({ folder, replace, reply }: Props): string | null {
  if (reply?.sender.verified) return policyForPeople(reply.sender.id, [], reply.sender.vouchedBy);
  const model = replace ?? folder;
  return model ? model.policy && print(model.policy) : "";
}

function Chosen({ items }: { items: Picked[] }): ReactNode {
  const [first] = items;
  if (!first) return null;
  const isFile = first instanceof File;
  return (
    <p className="chosen">
      <FileIcon name={first.name} type={isFile ? first.type : ""} kind={isFile ? "file" : "folder"} />
      <bdi>{displayText(first.name)}</bdi>
      <small>
        {items.length > 1 && `and ${items.length - 1} more · `}
        {items.some((item) => !(item instanceof File)) && `${counted(filesIn(items).length, "file")} · `}
        {formatSize(sizeOf(items))}
      </small>
    </p>
  );
}

export function UploadDialog(props: Props): ReactNode {
  const { items, folder, replace, onClose } = props;
  const session = useSession();
  const [navigate, { pathname }] = [useNavigate(), useLocation()];
  const [lastDay, setLastDay] = useState(lastDayOf(folder));
  const [asVersion, setAsVersion] = useState(true);
  const [only, second] = items;
  const isSameName = (entry: Entry & { folder: string | null }): boolean =>
    entry.isMine &&
    entry.kind === "file" &&
    entry.trashed === null &&
    entry.folder === (folder?.id ?? null) &&
    entry.name === only?.name;
  const namesake =
    replace || props.reply || second || !(only instanceof File)
      ? undefined
      : [...session.drive.get().entries.values()].find(isSameName);
  const audience = useAudience(firstPolicy({ ...props, replace: replace ?? namesake }));
  const isRefused = folder?.isMine === false && items.some((item) => !(item instanceof File));

  const replaced = replace ?? (asVersion ? namesake : undefined);
  const asksLastDay = !replaced && audience.mode !== "private";

  const start = async (): Promise<void> => {
    const place = replaced
      ? { replace: replaced.id, ifPolicy: replaced.policy && print(replaced.policy) }
      : { parent: folder?.id, expires: asksLastDay && lastDay ? endOfDay(lastDay) : undefined };
    upload(session, items, { ...audience.choice, ...place, inherit: false });
    if (!folder && !replace && !props.reply && pathname !== "/") await navigate("/");
  };
  return (
    <FormDialog
      title="Who can open this?"
      verb={
        <>
          <Lock aria-hidden /> Seal and upload
        </>
      }
      wide
      isReady={audience.choice !== undefined && !isRefused}
      onSubmit={start}
      onClose={onClose}
    >
      <Chosen items={items} />
      {isRefused && <Callout tone="danger">Only files can be added to someone else's folder, and not folders.</Callout>}
      {replace && (
        <p className="aside">
          This becomes version {replace.version + 1} of {mention([replace])}.
        </p>
      )}
      {namesake && (
        <label className="check">
          <input type="checkbox" checked={asVersion} onChange={({ target }) => setAsVersion(target.checked)} />
          <span>A file here has this name. Add this as its version {namesake.version + 1}, and keep its link.</span>
        </label>
      )}
      {folder ? <HostNote folder={folder} /> : <HostedNote file={replace} />}
      <Adoption entries={[replace ?? namesake ?? folder]} />
      <AudienceEditor audience={audience} />
      {asksLastDay && <LastDay value={lastDay} onChange={setLastDay} />}
      {replaced?.expires && <p className="aside">It stays shared until {formatDay(replaced.expires - 1)}.</p>}
    </FormDialog>
  );
}
