import type { ReactNode } from "react";
import { useMatch, useNavigate } from "react-router";
import { begin } from "../actions/action.ts";
import { useSession } from "../app/session.ts";
import type { Picked } from "../transfers/picked.ts";
import { DropAnywhere } from "../ui/DropAnywhere.tsx";
import { useMayAdd } from "./use-drive.ts";

/** A sealed file dropped anywhere is opened. Anything else is uploaded, into the folder on the screen if it takes files. */
export function Drops(): ReactNode {
  const session = useSession();
  const [navigate, mayAdd] = [useNavigate(), useMayAdd()];
  const [inFolder, isOpening] = [useMatch("/folder/:id"), useMatch("/open") !== null];

  const receive = (items: Picked[]): void => {
    const [file, another] = items;
    if (file instanceof File && (isOpening || (!another && /\.pseal$/i.test(file.name))))
      return void navigate("/open", { state: { file } });
    const open = session.action.get();
    const folder = session.drive.get().entries.get(inFolder?.params.id ?? "");
    if (open?.kind === "upload" && !open.replace) begin(session, { ...open, items: [...open.items, ...items] });
    else begin(session, { kind: "upload", items, folder: folder && mayAdd(folder) ? folder : undefined });
  };
  return (
    <DropAnywhere
      label={isOpening ? "Drop to open" : "Drop to seal and upload, or to open a .pseal file"}
      onDrop={receive}
    />
  );
}
