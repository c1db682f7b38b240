import { FileUp } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { useSession } from "../app/session.ts";

interface PickProps {
  onFiles: (files: File[]) => void;
  multiple?: boolean;
  className?: string;
  children: ReactNode;
}

export function PickFiles({ onFiles, multiple, className = "button primary", children }: PickProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className={className} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          // So that choosing the same file again counts as a change.
          target.value = "";
        }}
      />
    </>
  );
}

/** Takes files dropped anywhere on the page. */
export function DropAnywhere({ onFiles, label }: { onFiles: (files: File[]) => void; label: string }): ReactNode {
  const { notices } = useSession();
  const [isOver, setIsOver] = useState(false);
  const receive = useEffectEvent(({ items }: DataTransfer) => {
    const dropped = [...items].filter(({ kind }) => kind === "file");
    const files = dropped.flatMap((item) => (item.webkitGetAsEntry()?.isDirectory ? [] : (item.getAsFile() ?? [])));
    if (files.length < dropped.length)
      notices.show("Folders were left out. Drop the files in them, or use the command line.", "warning");
    if (files.length > 0) onFiles(files);
  });

  useEffect(() => {
    const listening = new AbortController();
    const listen = (type: "dragover" | "dragleave" | "drop"): void =>
      window.addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          setIsOver(type === "dragover" || (type === "dragleave" && event.relatedTarget !== null));
          if (type === "drop") receive(event.dataTransfer);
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
