import { fileLink } from "@polyseal/client";
import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { useProfile } from "../app/queries.ts";
import { useCopy } from "../ui/clipboard.ts";

export function CopyLink({ id, name, compact }: { id: string; name: string; compact?: boolean }): ReactNode {
  const copyText = useCopy();
  const link = fileLink(useProfile().storage ?? location.origin, id);
  const copy = (): Promise<void> => copyText(link, "Link copied. It opens only for people who qualify.");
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
