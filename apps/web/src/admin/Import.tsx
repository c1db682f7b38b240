import {
  type AdminInput,
  type Bytes,
  displayText,
  formatSize,
  MAX_WEB_IMPORT_BYTES,
  PolysealError,
} from "@polyseal/client";
import { useMutation } from "@tanstack/react-query";
import { FileSpreadsheet } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "../app/session.ts";
import { Field } from "../ui/Field.tsx";
import { FormDialog } from "../ui/FormDialog.tsx";
import { PickFiles } from "../ui/PickFiles.tsx";
import { Callout, Empty, Spinner } from "../ui/states.tsx";
import { WhatRemovalDoes } from "./people-dialogs.tsx";
import { countPeople, useAdmin } from "./use-admin.ts";

type Settings = Omit<AdminInput<"importPeople">, "dryRun" | "force">;

const SHOWN = 100;

function Mapping({
  name,
  file,
  columns,
  onDone,
}: {
  name: string;
  file: Bytes;
  columns: string[];
  onDone: () => void;
}): ReactNode {
  const { ask, act } = useAdmin();
  const { notices } = useSession();
  const preview = useMutation({
    mutationFn: async (settings: Settings) => ({
      settings,
      ...(await ask("importPeople", { ...settings, dryRun: true, force: false })),
    }),
  });
  const settingsOf = (form: FormData): Settings => {
    const field = (key: string): string => String(form.get(key) ?? "").trim();
    const map = columns
      .map((column, i) => ({ column, attribute: field(`column-${i}`) }))
      .filter(({ attribute }) => attribute);
    return {
      file,
      map,
      grant: field("grant") ? [field("grant")] : [],
      idColumn: field("id") || undefined,
      sync: form.has("sync"),
      limit: SHOWN,
    };
  };
  const report = preview.data;
  const apply = async (settings: Settings, force: boolean): Promise<void> => {
    const { changed } = await act("importPeople", { ...settings, dryRun: false, force });
    notices.show(`Imported. ${countPeople(changed)} changed.`);
    onDone();
  };
  return (
    <>
      <form
        className="card mapping"
        onSubmit={(event) => {
          event.preventDefault();
          preview.mutate(settingsOf(new FormData(event.currentTarget)));
        }}
      >
        <h2>
          <bdi>{displayText(name)}</bdi>
        </h2>
        <p className="aside">
          Name an attribute for each column that you want. The rest are not kept. Its values become public.
        </p>
        {columns.map((column, i) => (
          <Field key={column} label={`Column “${displayText(column)}”`} name={`column-${i}`} placeholder="Leave out" />
        ))}
        <Field label="Also grant to everyone" name="grant" placeholder="Nothing" />
        <Field label="ID column" name="id" placeholder="Found by itself" />
        <label className="check">
          <input type="checkbox" name="sync" />
          <span>The file lists everybody: take these attributes from those whom it does not give them</span>
        </label>
        {preview.error && <Callout tone="danger">{preview.error.message} Nothing was changed.</Callout>}
        <div className="row">
          <button type="submit" className="button primary" disabled={preview.isPending}>
            {preview.isPending && <Spinner />} Preview the changes
          </button>
          <button type="button" className="button" onClick={onDone}>
            Choose another file
          </button>
        </div>
      </form>
      {report && (
        <FormDialog
          title={`${countPeople(report.changed)} will change`}
          verb="Import"
          onSubmit={() => apply(report.settings, report.needsForce)}
          onClose={preview.reset}
        >
          <p className="aside">
            The file lists {countPeople(report.listed)}.
            {report.changed > SHOWN && ` These are the first ${SHOWN} changes.`}
          </p>
          <ul className="records" aria-label="Changes">
            {report.changes.map(({ id, isNew, suspend, grant, revoke }) => (
              <li key={id}>
                <span className="grow">
                  {id}
                  <small>
                    {[
                      isNew && "new",
                      suspend && "suspended",
                      ...grant.map((text) => `gains ${text}`),
                      ...revoke.map((text) => `loses ${text}`),
                    ]
                      .filter(Boolean)
                      .join(", ")}
                  </small>
                </span>
              </li>
            ))}
          </ul>
          {report.stillSuspended.length > 0 && (
            <Callout tone="warning">
              {countPeople(report.stillSuspended.length)} in the file will stay suspended here.
            </Callout>
          )}
          {report.takesAway && <WhatRemovalDoes />}
          {report.needsForce && (
            <label className="check">
              <input type="checkbox" required />
              <span>This takes attributes from more than a fifth of the people. The file is complete.</span>
            </label>
          )}
        </FormDialog>
      )}
    </>
  );
}

export function Import(): ReactNode {
  const { ask } = useAdmin();
  const { mutate, data, error, reset } = useMutation({
    async mutationFn(picked: File) {
      if (picked.size > MAX_WEB_IMPORT_BYTES) {
        throw new PolysealError(
          "limit-exceeded",
          `The file is over ${formatSize(MAX_WEB_IMPORT_BYTES)}. Use “polyseal authority import” on the server.`,
        );
      }
      const file = new Uint8Array(await picked.arrayBuffer());
      return { name: picked.name, file, ...(await ask("importColumns", { file })) };
    },
    gcTime: 0,
  });
  if (data) return <Mapping {...data} onDone={reset} />;
  return (
    <>
      {error && <Callout tone="danger">{error.message}</Callout>}
      <Empty
        icon={FileSpreadsheet}
        title="Import people from your directory"
        action={<PickFiles onFiles={([file]) => file && mutate(file)}>Choose a CSV file</PickFiles>}
      >
        Export your users as CSV, with a column of e-mail addresses. You will see the changes before anything happens.
      </Empty>
    </>
  );
}
