import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Field } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { useAdmin } from "../use-admin.ts";
import type { SettingsProps } from "./Card.tsx";

type Rule = { from: string; attribute: string; key: number };

const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
const keyed = (rules: Omit<Rule, "key">[] = []): Rule[] => rules.map((rule, key) => ({ ...rule, key }));
const trimmed = (rules: Rule[]): Omit<Rule, "key">[] =>
  rules.map(({ from, attribute }) => ({ from: from.trim(), attribute: attribute.trim() }));

interface RulesProps {
  kind: "Group" | "Claim";
  hint: string;
  rules: Rule[];
  onChange: (rules: Rule[]) => void;
}

function Rules({ kind, hint, rules, onChange }: RulesProps): ReactNode {
  const edit = (key: number, change: Partial<Rule>): void =>
    onChange(rules.map((rule) => (rule.key === key ? { ...rule, ...change } : rule)));
  const add = (): void => onChange([...rules, { from: "", attribute: "", key: (rules.at(-1)?.key ?? 0) + 1 }]);
  return (
    <fieldset className="rules">
      <legend>{kind}s</legend>
      <small>{hint}</small>
      {rules.map(({ from, attribute, key }, i) => (
        <div key={key}>
          <input
            required
            aria-label={`${kind} ${i + 1}`}
            placeholder={kind}
            value={from}
            onChange={({ target }) => edit(key, { from: target.value })}
          />
          <span className="quiet">gives</span>
          <input
            required
            aria-label={`Attribute of ${kind.toLowerCase()} ${i + 1}`}
            placeholder="Attribute"
            value={attribute}
            onChange={({ target }) => edit(key, { attribute: target.value })}
          />
          <button
            type="button"
            className="icon-button"
            aria-label={`Delete ${kind.toLowerCase()} ${i + 1}`}
            onClick={() => onChange(rules.filter((rule) => rule.key !== key))}
          >
            <X aria-hidden />
          </button>
        </div>
      ))}
      <button type="button" className="button small" onClick={add}>
        <Plus aria-hidden /> Add a {kind.toLowerCase()}
      </button>
    </fieldset>
  );
}

export function ProviderDialog({
  settings: { provider: old },
  onClose,
}: SettingsProps & { onClose: () => void }): ReactNode {
  const { act, organisation } = useAdmin();
  const [groups, setGroups] = useState(keyed(old?.groups));
  const [claims, setClaims] = useState(keyed(old?.claims));
  const save = (field: (name: string) => string): Promise<unknown> =>
    act("setProvider", {
      provider: {
        issuer: field("issuer"),
        clientId: field("clientId"),
        domains: words(field("domains")),
        scopes: words(field("scopes")),
        groupsClaim: field("groupsClaim"),
        groups: trimmed(groups),
        claims: trimmed(claims),
        hours: Number(field("hours")),
      },
      secret: field("secret") || null,
    });
  return (
    <FormDialog title="Sign-in provider" verb="Check and save" onSubmit={save} onClose={onClose}>
      <Field label="Issuer" name="issuer" type="url" required defaultValue={old?.issuer} placeholder="https://…" />
      <Field label="Client ID" name="clientId" required defaultValue={old?.clientId} />
      <Field
        label="Client secret"
        name="secret"
        type="password"
        autoComplete="new-password"
        required={!old}
        hint={old ? "Leave it empty to keep the one that is stored." : "It is never shown again."}
      />
      <Field
        label="Domains"
        name="domains"
        required
        defaultValue={old?.domains.join(", ") ?? organisation}
        hint="Anyone with a verified address at one of these becomes a member."
      />
      <Field
        label="Hours between sign-ins"
        name="hours"
        type="number"
        min={1}
        max={8760}
        required
        defaultValue={old?.hours ?? 168}
      />
      <Rules
        kind="Group"
        rules={groups}
        onChange={setGroups}
        hint="Its members get an attribute, such as doctor or clearance=secret."
      />
      <Rules
        kind="Claim"
        rules={claims}
        onChange={setClaims}
        hint="Its value becomes the attribute's. Use only claims that people cannot edit themselves."
      />
      <Field label="Name of the groups claim" name="groupsClaim" required defaultValue={old?.groupsClaim ?? "groups"} />
      <Field
        label="Scopes"
        name="scopes"
        defaultValue={old?.scopes.join(" ") ?? "profile"}
        hint="Beside openid and email."
      />
    </FormDialog>
  );
}
