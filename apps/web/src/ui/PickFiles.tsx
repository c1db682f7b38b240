import { type ReactNode, useRef } from "react";

interface PickProps {
  onFiles: (files: File[]) => void;
  multiple?: boolean;
  /** Picks a folder, and gives all the files below it. */
  folder?: boolean;
  className?: string;
  children: ReactNode;
}

export function PickFiles({ onFiles, multiple, folder, className = "button primary", children }: PickProps): ReactNode {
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
        {...(folder && { webkitdirectory: "" })}
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          // So that choosing the same file again counts as a change.
          target.value = "";
        }}
      />
    </>
  );
}
