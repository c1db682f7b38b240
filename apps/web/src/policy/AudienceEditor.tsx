import { leaves } from "@polyseal/policy";
import { AtSign, CircleAlert, Lock, Users } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useSession } from "../app/session.ts";
import { policyKey } from "../files/view.ts";
import { Field, SelectField } from "../ui/Field.tsx";
import { Meaning, type Purpose } from "./Meaning.tsx";
import { PolicyEditor } from "./PolicyEditor.tsx";
import type { AudienceState } from "./use-audience.ts";

const RECENT_POLICIES = 6;

const MODES = [
  { mode: "attributes", label: "People with attributes", Icon: Users },
  { mode: "people", label: "People by e-mail", Icon: AtSign },
  { mode: "private", label: "Only me", Icon: Lock },
] as const;

function PeopleEditor({ audience, purpose }: { audience: AudienceState; purpose: Purpose }): ReactNode {
  const { people, setPeople, resolved, problem, policy } = audience;
  const organisations = [...policy.catalogues.keys()];
  const hasStranger =
    resolved !== undefined &&
    leaves(resolved).some((term) => "value" in term && !String(term.value).endsWith(term.authority));
  return (
    <>
      <Field
        label="E-mail addresses"
        hint="Put commas between them. Someone who has not joined yet gets it once their organisation invites them."
        inputMode="email"
        spellCheck={false}
        value={people.addresses}
        onChange={({ target }) => setPeople({ ...people, addresses: target.value })}
      />
      {hasStranger && organisations.length > 1 && (
        <SelectField
          label="Which organisation knows those at other domains?"
          value={people.otherwise}
          onChange={({ target }) => setPeople({ ...people, otherwise: target.value })}
        >
          {organisations.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
      )}
      <section className="summary" aria-label="What this means" aria-live="polite">
        {resolved && <Meaning policy={resolved} purpose={purpose} />}
        {!resolved && !problem && <p className="quiet">Type or paste an address.</p>}
        {problem && (
          <p className="problem">
            <CircleAlert aria-hidden /> <span>{problem}</span>
          </p>
        )}
      </section>
    </>
  );
}

export function AudienceEditor({
  audience,
  purpose = "open",
}: {
  audience: AudienceState;
  purpose?: Purpose;
}): ReactNode {
  const { drive } = useSession();
  const recent = useMemo(() => {
    const own = [...drive.get().entries.values()].filter(({ isMine, policy }) => isMine && policy);
    return [...new Set(own.sort((a, b) => b.stored - a.stored).map(policyKey))].slice(0, RECENT_POLICIES);
  }, [drive]);
  return (
    <>
      <div
        className="options"
        role="radiogroup"
        aria-label={purpose === "open" ? "Who can open this" : "Who can add files"}
      >
        {MODES.map(({ mode, label, Icon }) => (
          <label key={mode}>
            <input
              type="radio"
              name="audience"
              checked={audience.mode === mode}
              onChange={() => audience.setMode(mode)}
            />
            <Icon aria-hidden /> {label}
          </label>
        ))}
      </div>
      {audience.mode === "attributes" && <PolicyEditor policy={audience.policy} recent={recent} purpose={purpose} />}
      {audience.mode === "people" && <PeopleEditor audience={audience} purpose={purpose} />}
      {audience.mode === "private" && purpose === "open" && (
        <p className="summary">
          It is sealed to your own devices. No organisation can open it, and none can bring it back if you lose those
          devices and your recovery code.
        </p>
      )}
    </>
  );
}
