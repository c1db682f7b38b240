import { print } from "@polyseal/policy";
import { useMutation } from "@tanstack/react-query";
import { Download, FileKey } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "../app/session.ts";
import { save } from "../transfers/save.ts";
import { formatMoment } from "../ui/dates.ts";
import { DropAnywhere, PickFiles } from "../ui/PickFiles.tsx";
import { Empty, Loading } from "../ui/states.tsx";
import { FileView, hasPreview } from "./FileView.tsx";
import { Refusal } from "./Refusal.tsx";

export function OpenSealed(): ReactNode {
  const { vault, queries } = useSession();
  const opening = useMutation({
    async mutationFn(file: File) {
      const opened = await vault.openSealed(file).finally(() => queries.invalidateQueries({ queryKey: ["profile"] }));
      return {
        ...opened,
        text: hasPreview({ ...opened.metadata, size: opened.size }) ? await opened.content.text() : undefined,
      };
    },
    gcTime: 0,
  });
  const open = ([file]: File[]): void => file && opening.mutate(file);
  const { data: opened, error, variables } = opening;

  return (
    <div className="page">
      <DropAnywhere label="Drop to open" onFiles={open} />
      {opening.isIdle && (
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
            Drop it anywhere on this page. It is opened on this device, and is not uploaded.
          </Empty>
        </>
      )}
      {opening.isPending && <Loading>Checking and opening…</Loading>}
      {(error || opened) && (
        <div className="breadcrumbs">
          <PickFiles className="button small" onFiles={open}>
            Open another
          </PickFiles>
        </div>
      )}
      {error && <Refusal error={error} retry={() => variables && opening.mutate(variables)} />}
      {opened && (
        <FileView
          {...opened.metadata}
          size={opened.size}
          sender={opened.sender}
          policy={opened.policy}
          when={`sealed ${formatMoment(opened.sealed)}`}
          facts={{ Format: `version ${opened.format}`, ...(opened.policy && { Policy: print(opened.policy) }) }}
          preview={opened.text === undefined ? undefined : <pre>{opened.text}</pre>}
          actions={
            <button type="button" className="button primary" onClick={() => save(opened.content, opened.metadata.name)}>
              <Download aria-hidden /> Download
            </button>
          }
        />
      )}
    </div>
  );
}
