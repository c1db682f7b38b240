import { displayText, type Entry, isFromRemovedDevice } from "@polyseal/client";
import { print } from "@polyseal/policy";
import type { ReactNode } from "react";
import { Callout } from "../ui/states.tsx";

const MAX_SHOWN = 8;

/** Whether a dialog that shows `Adoption` for these has the person's word to keep their policies. */
export const adopts = (entries: readonly Entry[]): boolean => entries.some(isFromRemovedDevice);

/** Shows the policies that a removed device chose, before they are signed again under this one's name. */
export function Adoption({ entries }: { entries: readonly (Entry | undefined)[] }): ReactNode {
  const policies = new Map(
    entries.flatMap((entry) =>
      entry?.policy && isFromRemovedDevice(entry) ? [[print(entry.policy), entry.name]] : [],
    ),
  );
  if (policies.size === 0) return null;
  return (
    <Callout tone="warning">
      A device that has since been removed chose who can open this. Go on only if it is right:
      <ul className="adopted" tabIndex={policies.size > MAX_SHOWN ? 0 : undefined}>
        {[...policies].map(([policy, name]) => (
          <li key={policy}>
            <code>{policy}</code>{" "}
            <small>
              as on <bdi>{displayText(name)}</bdi>
            </small>
          </li>
        ))}
      </ul>
    </Callout>
  );
}
