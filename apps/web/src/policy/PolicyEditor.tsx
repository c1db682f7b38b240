import { coalitions, describeCoalitions, explain, type ResolvedPolicy, satisfies } from "@polyseal/policy";
import { Building2, CircleAlert, CircleCheck, Info } from "lucide-react";
import { type ReactNode, useId, useMemo, useState } from "react";
import { type Key, Tab, TabList, TabPanel, Tabs } from "react-aria-components";
import { useHolder } from "../app/queries.ts";
import { GroupEditor } from "./GroupEditor.tsx";
import { TextEditor } from "./TextEditor.tsx";
import type { PolicyState } from "./use-policy.ts";

function Meaning({ policy }: { policy: ResolvedPolicy }): ReactNode {
  const qualifies = satisfies(policy, useHolder());
  const organisations = useMemo(() => describeCoalitions(coalitions(policy)), [policy]);
  return (
    <>
      <p className="sentence">{explain(policy)}</p>
      <ul className="facts">
        <li>
          {qualifies ? <CircleCheck aria-hidden /> : <Info className="quiet" aria-hidden />}
          <span>
            {qualifies
              ? "You meet this yourself."
              : "You do not meet this yourself. As the sender, you can still open the file on this device."}
          </span>
        </li>
        <li>
          <Building2 className="quiet" aria-hidden />
          <span>{organisations}</span>
        </li>
      </ul>
    </>
  );
}

export function PolicyEditor({ policy, recent }: { policy: PolicyState; recent: string[] }): ReactNode {
  const { draft, resolved, todo, error, allowUnknown } = policy;
  const summaryId = useId();
  const [tab, setTab] = useState<Key>("builder");
  // A column means nothing to someone who is not looking at the text.
  const problem = tab === "text" ? error?.message : error?.message.replace(/^(Line \d+, c|C)olumn \d+: /, "");

  return (
    <>
      <Tabs className="tabs" selectedKey={tab} onSelectionChange={setTab}>
        <div className="tab-bar">
          <TabList aria-label="How to write the policy">
            <Tab id="builder">Builder</Tab>
            <Tab id="text">Text</Tab>
          </TabList>
          {recent.length > 0 && (
            <select aria-label="Use a recent policy" value="" onChange={({ target }) => policy.setText(target.value)}>
              <option value="" disabled>
                Recent…
              </option>
              {recent.map((text) => (
                <option key={text}>{text}</option>
              ))}
            </select>
          )}
        </div>
        <TabPanel id="builder">
          {draft ? (
            <GroupEditor group={draft} catalogues={policy.catalogues} depth={0} onChange={policy.setDraft} />
          ) : (
            <p className="aside">
              The text has an error, so it cannot be shown here. Put it right under Text, or{" "}
              <button type="button" className="link" onClick={() => policy.setText("")}>
                start again
              </button>
              .
            </p>
          )}
        </TabPanel>
        <TabPanel id="text">
          <TextEditor policy={policy} describedBy={summaryId} />
        </TabPanel>
      </Tabs>
      <section className="summary" id={summaryId} aria-label="What this means" aria-live="polite">
        {resolved && <Meaning policy={resolved} />}
        {todo && <p className="quiet">{todo}</p>}
        {problem && (
          <p className="problem">
            <CircleAlert aria-hidden /> <span>{problem}</span>
          </p>
        )}
        {(allowUnknown || error?.code === "unknown-attribute") && (
          <label className="check">
            <input
              type="checkbox"
              checked={allowUnknown}
              onChange={({ target }) => policy.setAllowUnknown(target.checked)}
            />
            <span>Allow attributes that the organisation will define later</span>
          </label>
        )}
      </section>
    </>
  );
}
