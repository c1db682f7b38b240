import { displayText } from "@polyseal/client";
import { RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Field } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { useAdmin } from "../use-admin.ts";
import { Card, type SettingsProps, ToCopy } from "./Card.tsx";

export function Scim({ settings: { scimUrl, scimTokens } }: SettingsProps): ReactNode {
  const { act } = useAdmin();
  const [isAdding, setIsAdding] = useState(false);
  const [made, setMade] = useState<{ token: string }>();
  const [revoking, setRevoking] = useState<string>();
  return (
    <Card icon={RefreshCw} title="Directory sync (SCIM)" isOn={scimTokens.length > 0}>
      <p className="aside">
        Your directory keeps people up to date: a group is an attribute, and deactivating someone suspends them.
      </p>
      <ToCopy label="SCIM URL" value={scimUrl} />
      {scimTokens.length > 0 && (
        <ul className="records" aria-label="SCIM tokens">
          {scimTokens.map((name) => (
            <li key={name}>
              <strong className="grow">{displayText(name)}</strong>
              <button
                type="button"
                className="button small"
                aria-label={`Revoke ${name}`}
                onClick={() => setRevoking(name)}
              >
                Revoke…
              </button>
            </li>
          ))}
        </ul>
      )}
      <div className="row">
        <button type="button" className="button" onClick={() => setIsAdding(true)}>
          New token…
        </button>
      </div>
      {isAdding && (
        <FormDialog
          title="New SCIM token"
          verb="Make token"
          onSubmit={(field) => act("createScimToken", { name: field("name") }).then(setMade)}
          onClose={() => setIsAdding(false)}
        >
          <Field
            label="Name of the directory"
            name="name"
            required
            maxLength={100}
            hint="It replaces any token of the same name."
          />
        </FormDialog>
      )}
      {made && !isAdding && (
        <Modal title="Give your directory this token" onClose={() => setMade(undefined)}>
          <div className="dialog-body">
            <p>It is not shown again. Whoever has it can grant attributes and suspend people.</p>
            <ToCopy label="Token" value={made.token} />
          </div>
        </Modal>
      )}
      {revoking !== undefined && (
        <FormDialog
          title={`Revoke “${displayText(revoking)}”?`}
          verb="Revoke"
          onSubmit={() => act("revokeScimToken", { name: revoking })}
          onClose={() => setRevoking(undefined)}
        >
          <p>That directory can make no more changes, so its leavers are no longer suspended. What it granted stays.</p>
        </FormDialog>
      )}
    </Card>
  );
}
