import { print } from "@polyseal/policy";
import { Download, FileKey } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { useOnline } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { download } from "../transfers/jobs.ts";
import { formatMoment } from "../ui/dates.ts";
import { PickFiles } from "../ui/PickFiles.tsx";
import { Empty, Loading } from "../ui/states.tsx";
import { FileView } from "./FileView.tsx";
import { Refusal } from "./Refusal.tsx";

/** Up to this size all of a file is checked before it is shown. A larger one is checked as it is saved. */
const CHECKED_AT_ONCE = 64 * 2 ** 20;

function Opened({ file, visit }: { file: File; visit: string }): ReactNode {
  const session = useSession();
  const { drive } = session.vault;
  const content = useMemo(() => ({ file }), [file]);
  const [refusal, setRefusal] = useState<unknown>();
  const {
    data: opened,
    error,
    refetch,
  } = useOnline(["sealed", visit], async () => {
    const described = await drive.describeSealed(file);
    if (described.size <= CHECKED_AT_ONCE) await drive.content(content);
    return described;
  });
  if (error || refusal)
    return <Refusal error={error ?? refusal} retry={error ? refetch : () => setRefusal(undefined)} />;
  if (!opened) return <Loading>Checking and opening…</Loading>;
  const {
    metadata: { name, type },
    size,
    sender,
    policy,
  } = opened;
  return (
    <FileView
      {...{ name, type, size, sender, policy, content }}
      onRefused={setRefusal}
      when={`sealed ${formatMoment(opened.sealed)}`}
      facts={{ Format: `version ${opened.format}`, ...(policy && { Policy: print(policy) }) }}
      actions={
        <button type="button" className="button primary" onClick={() => download(session, content, name, size)}>
          <Download aria-hidden /> Download
        </button>
      }
    />
  );
}

export function OpenSealed(): ReactNode {
  const navigate = useNavigate();
  const { state, key } = useLocation();
  const file = (state as { file?: unknown } | null)?.file;
  const open = ([chosen]: File[]): void => void navigate("/open", { state: { file: chosen } });

  return (
    <div className="page">
      {file instanceof File ? (
        <>
          <div className="breadcrumbs">
            <PickFiles className="button small" onFiles={open}>
              Open another
            </PickFiles>
          </div>
          <Opened key={key} file={file} visit={key} />
        </>
      ) : (
        <>
          <title>Open a sealed file · Polyseal</title>
          <div className="page-head">
            <h1>Open a sealed file</h1>
          </div>
          <Empty
            icon={FileKey}
            title="Got a .pseal file by e-mail or on a stick?"
            action={<PickFiles onFiles={open}>Choose a sealed file</PickFiles>}
          >
            Drop it on any page of this app. It is opened on this device, even with every server down, and is not
            uploaded.
          </Empty>
        </>
      )}
    </div>
  );
}
