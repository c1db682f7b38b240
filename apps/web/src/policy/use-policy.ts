import { type PolysealError, toPolysealError } from "@polyseal/client";
import { type Catalogues, parse, print, type ResolvedPolicy, resolve } from "@polyseal/policy";
import { useMemo, useState } from "react";
import { useProfile, useSync } from "../app/queries.ts";
import { type DraftGroup, draftOf, newGroup, termsOf, unfinished } from "./draft.ts";
import { usePrepared } from "./use-prepared.ts";

/** One policy in its two forms. The text is what gets sealed, and each form follows the other. */
export interface PolicyState {
  text: string;
  /** Undefined while the text does not parse. */
  draft: DraftGroup | undefined;
  catalogues: Catalogues;
  allowUnknown: boolean;
  /** Set only when the policy is finished and right. */
  resolved?: ResolvedPolicy;
  todo?: string;
  error?: PolysealError;
  setText(text: string): void;
  setDraft(draft: DraftGroup): void;
  setAllowUnknown(allow: boolean): void;
}

function fromText(text: string): Pick<PolicyState, "text" | "draft"> {
  try {
    return { text, draft: text.trim() === "" ? newGroup("and") : draftOf(parse(text)) };
  } catch {
    // Resolving reports what is wrong with it.
    return { text, draft: undefined };
  }
}

export function usePolicy(initial: string): PolicyState {
  useSync();
  const { organisations } = useProfile();
  const catalogues = useMemo(
    () => new Map(organisations.flatMap(({ name, catalogue }) => (catalogue ? [[name, catalogue]] : []))),
    [organisations],
  );
  const [forms, setForms] = useState(() => fromText(initial));
  const [allowUnknown, setAllowUnknown] = useState(false);

  const outcome = useMemo(() => {
    const todo = forms.draft && unfinished(forms.draft);
    if (todo) return { todo };
    try {
      return { resolved: resolve(forms.text, catalogues, { allowUnknown }) };
    } catch (error) {
      return { error: toPolysealError(error) };
    }
  }, [forms, catalogues, allowUnknown]);
  usePrepared(outcome.resolved && forms.text, allowUnknown);

  return {
    ...forms,
    ...outcome,
    catalogues,
    allowUnknown,
    setAllowUnknown,
    setText: (text) => setForms(fromText(text)),
    setDraft(draft) {
      const terms = termsOf(draft);
      setForms({ draft, text: terms ? print(terms) : "" });
    },
  };
}
