import { fileLink } from "@polyseal/client";
import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { useProfile } from "../app/queries.ts";
import { useSession } from "../app/session.ts";

export function CopyLink({ id, name, compact }: { id: string; name: string; compact?: boolean }): ReactNode {
  const { notices } = useSession();
  const link = fileLink(useProfile().storage ?? location.origin, id);
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(link).then(
      () => notices.show("Link copied. It opens only for people who qualify."),
      () => notices.show(`The browser did not allow copying. The link is ${link}`, "warning"),
    );
  return compact ? (
    <button type="button" className="icon-button" aria-label={`Copy link to ${name}`} title="Copy link" onClick={copy}>
      <Link2 aria-hidden />
    </button>
  ) : (
    <button type="button" className="button" onClick={copy}>
      <Link2 aria-hidden /> Copy link
    </button>
  );
}
