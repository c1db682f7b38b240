import { toPolysealError } from "@polyseal/client";
import { FileUp } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useSession } from "../app/session.ts";
import { type Picked, readDropped } from "../transfers/picked.ts";

/** Takes files and folders dropped anywhere on the page. */
export function DropAnywhere({ onDrop, label }: { onDrop: (items: Picked[]) => void; label: string }): ReactNode {
  const { notices } = useSession();
  const [isOver, setIsOver] = useState(false);
  const receive = useEffectEvent((data: DataTransfer) =>
    readDropped(data).then(
      (items) => items.length > 0 && onDrop(items),
      (error: unknown) => notices.show(toPolysealError(error).message, "warning"),
    ),
  );

  useEffect(() => {
    const listening = new AbortController();
    const listen = (type: "dragover" | "dragleave" | "drop"): void =>
      window.addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          setIsOver(type === "dragover" || (type === "dragleave" && event.relatedTarget !== null));
          if (type === "drop") void receive(event.dataTransfer);
        },
        { signal: listening.signal },
      );
    for (const type of ["dragover", "dragleave", "drop"] as const) listen(type);
    return () => listening.abort();
  }, []);

  return (
    isOver && (
      <div className="drop-cover">
        <FileUp aria-hidden /> {label}
      </div>
    )
  );
}
