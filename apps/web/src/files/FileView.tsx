import { displayText, formatSize, type Sender } from "@polyseal/client";
import { explain, type ResolvedPolicy } from "@polyseal/policy";
import { ShieldCheck, ShieldQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { PolicyTree } from "../policy/PolicyTree.tsx";
import { Callout, TechnicalDetails } from "../ui/states.tsx";
import { FileIcon } from "./FileIcon.tsx";

const MAX_PREVIEW_SIZE = 256 * 1024;

interface Described {
  name: string;
  type: string;
  size: number;
}

/** Such a file is shown as plain text, whatever markup it holds. */
export const hasPreview = ({ type, size }: Described): boolean =>
  size > 0 && size <= MAX_PREVIEW_SIZE && /^text\/|^application\/json$/.test(type);

function SenderFacts({ sender }: { sender: Sender }): ReactNode {
  if (!sender.verified) {
    return (
      <li>
        <ShieldQuestion className="quiet" aria-hidden />
        <span>
          <strong>Sender unverified</strong>
          <small>
            {sender.unknownAuthority
              ? `This device does not trust ${sender.unknownAuthority}.`
              : "No organisation vouches for them."}
          </small>
        </span>
      </li>
    );
  }
  return (
    <li>
      <ShieldCheck aria-hidden />
      <span>
        <strong>{sender.id}</strong>
        <small>vouched for by {sender.vouchedBy}</small>
      </span>
    </li>
  );
}

interface Props extends Described {
  sender: Sender;
  policy: ResolvedPolicy | null;
  /** Under the name, after the size. */
  when: string;
  facts: Record<string, string>;
  actions: ReactNode;
  note?: ReactNode;
  preview?: ReactNode;
}

/** A file that has been unlocked, whether it came from storage or by hand. */
export function FileView({ sender, policy, when, facts, actions, note, preview, ...file }: Props): ReactNode {
  const name = displayText(file.name);
  return (
    <>
      <title>{`${name} · Polyseal`}</title>
      <div className="page-head">
        <div className="file-title">
          <span className="emblem small">
            <FileIcon {...file} />
          </span>
          <div>
            <h1>
              <bdi>{name}</bdi>
            </h1>
            <small>
              {formatSize(file.size)} · {when}
            </small>
          </div>
        </div>
        {actions}
      </div>
      {note}
      {sender.verified && sender.deviceRemoved && (
        <Callout tone="warning">
          This was sent from a device that {sender.vouchedBy} has since removed. It may have been lost or stolen.
        </Callout>
      )}
      <div className="file-view">
        <section className="card preview" aria-label="Preview">
          {preview ?? (
            <div className="state">
              <FileIcon {...file} />
              <p>No preview for this file. Download it to read it.</p>
            </div>
          )}
        </section>
        <div className="card about">
          <h2>Sent by</h2>
          <ul className="facts">
            <SenderFacts sender={sender} />
          </ul>
          <h2>Who can open this</h2>
          <p>{policy ? explain(policy) : "Only its owner, on their linked devices."}</p>
          {policy && <PolicyTree policy={policy} />}
          <TechnicalDetails facts={facts} />
        </div>
      </div>
    </>
  );
}
