import { displayText, type Entry, formatSize } from "@polyseal/client";
import { print } from "@polyseal/policy";
import { Lock, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSession } from "../app/session.ts";
import { PolicyEditor } from "../policy/PolicyEditor.tsx";
import { usePolicy } from "../policy/use-policy.ts";
import { Modal } from "../ui/Modal.tsx";
import { FileIcon } from "./FileIcon.tsx";

interface Props {
  files: File[];
  /** One of the person's own, whose policy is the default. */
  folder: Entry | undefined;
  /** Newest first. The person's own give the recent policies. */
  entries: Entry[];
  onClose: () => void;
  onStarted: () => unknown;
}

const RECENT_POLICIES = 6;

export function UploadDialog({ files, folder, entries, onClose, onStarted }: Props): ReactNode {
  const { transfers } = useSession();
  const [isPrivate, setIsPrivate] = useState(folder?.policy === null);
  const policy = usePolicy(folder?.policy ? print(folder.policy) : "");
  const recent = [
    ...new Set(entries.flatMap((entry) => (entry.isMine && entry.policy ? [print(entry.policy)] : []))),
  ].slice(0, RECENT_POLICIES);

  const start = (): void => {
    const audience = isPrivate ? {} : { policy: policy.text, allowUnknown: policy.allowUnknown };
    for (const file of files) transfers.upload(file, { ...audience, parent: folder?.id });
    onClose();
    onStarted();
  };
  const [first] = files;
  return (
    <Modal title="Who can open this?" onClose={onClose} wide>
      <div className="dialog-body">
        {first && (
          <p className="chosen">
            <FileIcon name={first.name} type={first.type} />
            <bdi>{displayText(first.name)}</bdi>
            <small>
              {files.length > 1 && `and ${files.length - 1} more · `}
              {formatSize(files.reduce((total, { size }) => total + size, 0))}
            </small>
          </p>
        )}
        <div className="options" role="radiogroup" aria-label="Who can open this">
          <label>
            <input type="radio" name="audience" checked={!isPrivate} onChange={() => setIsPrivate(false)} />
            <Users aria-hidden /> People with attributes
          </label>
          <label>
            <input type="radio" name="audience" checked={isPrivate} onChange={() => setIsPrivate(true)} />
            <Lock aria-hidden /> Only me
          </label>
        </div>
        {isPrivate ? (
          <p className="summary">
            Only this browser will hold the key. No organisation can open the file, and none can bring it back if this
            browser's data is cleared.
          </p>
        ) : (
          <PolicyEditor policy={policy} recent={recent} />
        )}
      </div>
      <div className="dialog-foot">
        <button type="button" className="button" onClick={onClose}>
          Cancel
        </button>
        <button type="button" className="button primary" disabled={!isPrivate && !policy.resolved} onClick={start}>
          <Lock aria-hidden /> Seal and upload
        </button>
      </div>
    </Modal>
  );
}
