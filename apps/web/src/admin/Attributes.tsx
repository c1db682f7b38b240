import { type AdminInput, displayText } from "@polyseal/client";
import type { Attribute } from "@polyseal/policy";
import { Plus, Tag } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Field, SelectField } from "../ui/Field.tsx";
import { FormDialog } from "../ui/FormDialog.tsx";
import { Empty } from "../ui/states.tsx";
import { type Overview, useAdmin } from "./use-admin.ts";

const KINDS: Record<Attribute["kind"], string> = {
  flag: "Yes or no",
  choice: "Any of a list",
  level: "A level",
  integer: "A whole number",
  date: "A date",
};

function AttributeDialog({ old, onClose }: { old?: Attribute; onClose: () => void }): ReactNode {
  const { act } = useAdmin();
  const [kind, setKind] = useState(old?.kind ?? "flag");
  const oldValues = old && "values" in old ? old.values : [];
  const definitionOf = (field: (name: string) => string): AdminInput<"define">["definition"] => {
    const common = { name: field("name"), description: field("description") };
    if (kind === "integer") return { ...common, kind, min: Number(field("min")), max: Number(field("max")) };
    if (kind === "flag" || kind === "date") return { ...common, kind };
    return {
      ...common,
      kind,
      values: field("values")
        .split("\n")
        .filter((line) => line.trim()),
    };
  };
  const range = old?.kind === "integer" ? old : { min: 0, max: 99 };
  return (
    <FormDialog
      title={old ? `Edit “${old.name}”` : "New attribute"}
      verb="Save"
      onSubmit={(field) => act("define", { definition: definitionOf(field) })}
      onClose={onClose}
    >
      <Field
        label="Name"
        name="name"
        required
        readOnly={old !== undefined}
        defaultValue={old?.name}
        hint="Names, values and descriptions are public. A name, a kind and a range cannot change later."
      />
      <Field label="Description" name="description" maxLength={500} defaultValue={old?.description} />
      <SelectField
        label="Kind"
        disabled={old !== undefined}
        value={kind}
        onChange={({ target }) => setKind(target.value as Attribute["kind"])}
      >
        {Object.entries(KINDS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
      {(kind === "choice" || kind === "level") && (
        <label className="field">
          <strong>Values, one on each line{kind === "level" && ", lowest first"}</strong>
          <textarea name="values" rows={4} required defaultValue={oldValues.join("\n")} />
          <small>Values can be added later, and never taken out.</small>
        </label>
      )}
      {kind === "integer" &&
        (["min", "max"] as const).map((end) => (
          <Field
            key={end}
            label={end === "min" ? "Lowest" : "Highest"}
            name={end}
            type="number"
            required
            readOnly={old !== undefined}
            defaultValue={range[end]}
          />
        ))}
    </FormDialog>
  );
}

export function Attributes({ overview: { catalogue } }: { overview: Overview }): ReactNode {
  const [editing, setEditing] = useState<{ old?: Attribute }>();
  return (
    <>
      <div className="page-head">
        <p className="aside">What you can grant to people, and what senders can ask for.</p>
        <button type="button" className="button primary" onClick={() => setEditing({})}>
          <Plus aria-hidden /> New attribute
        </button>
      </div>
      {catalogue.length === 0 && (
        <Empty icon={Tag} title="No attributes yet">
          Start with a role, such as “doctor”, or import your directory.
        </Empty>
      )}
      <ul className="records" aria-label="Attributes">
        {catalogue.map((attribute) => (
          <li key={attribute.name}>
            <button type="button" className="subject" onClick={() => setEditing({ old: attribute })}>
              <bdi>{attribute.name}</bdi>
            </button>
            <span className="grow wide">
              {displayText(attribute.description)}
              {"values" in attribute && (
                <small>
                  {attribute.values.slice(0, 12).join(", ")}
                  {attribute.values.length > 12 && ", …"}
                </small>
              )}
              {"min" in attribute && (
                <small>
                  {attribute.min} to {attribute.max}
                </small>
              )}
            </span>
            <span className="chip">{KINDS[attribute.kind]}</span>
          </li>
        ))}
      </ul>
      {editing && <AttributeDialog old={editing.old} onClose={() => setEditing(undefined)} />}
    </>
  );
}
