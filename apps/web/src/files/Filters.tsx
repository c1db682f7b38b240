import type { Entry } from "@polyseal/client";
import { type ReactNode, useMemo } from "react";
import { SearchBox } from "../ui/SearchBox.tsx";
import { type Filter, policyKey, senderKey } from "./view.ts";

const MAX_OPTIONS = 200;

interface Props {
  /** All that could be shown. They give the choices. */
  entries: readonly Entry[];
  filter: Filter;
  onChange: (filter: Filter) => void;
}

export function Filters({ entries, filter, onChange }: Props): ReactNode {
  const choices = useMemo(() => {
    const distinct = (keyOf: (entry: Entry) => string): string[] =>
      [...new Set(entries.map(keyOf))].slice(0, MAX_OPTIONS).sort();
    return { sender: distinct(senderKey), policy: distinct(policyKey) };
  }, [entries]);
  const select = (name: "sender" | "policy", label: string, any: string): ReactNode =>
    (choices[name].length > 1 || filter[name]) && (
      <select
        aria-label={label}
        value={filter[name]}
        onChange={({ target }) => onChange({ ...filter, [name]: target.value })}
      >
        <option value="">{any}</option>
        {[...new Set([...choices[name], filter[name]])].filter(Boolean).map((choice) => (
          <option key={choice} value={choice}>
            {choice}
          </option>
        ))}
      </select>
    );
  return (
    <div className="filters">
      <SearchBox label="Search by name" value={filter.search} onChange={(search) => onChange({ ...filter, search })} />
      {select("sender", "Filter by sender", "Any sender")}
      {select("policy", "Filter by who can open it", "Any readers")}
    </div>
  );
}
