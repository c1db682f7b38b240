import { type Attribute, isGate, type Operator, type Term, type Tree } from "@polyseal/policy";

/** A policy as the builder holds it. Unlike a real one, it can have empty groups and blank values. */
export type Draft = DraftGroup | DraftCondition;

export interface DraftGroup {
  key: number;
  kind: "and" | "or" | "threshold";
  k: number;
  children: Draft[];
}

export interface DraftCondition extends Term {
  key: number;
  value?: string;
}

let nextKey = 0;

export const isGroup = (draft: Draft): draft is DraftGroup => "children" in draft;

export function newGroup(kind: DraftGroup["kind"], children: Draft[] = [], k = 2): DraftGroup {
  return { key: nextKey++, kind, k, children };
}

/** A choice starts blank, so that nobody shares with the first value in a list by accident. */
export function newCondition(authority: string, attribute: Attribute | "member" | "person"): DraftCondition {
  const [name, kind] = typeof attribute === "string" ? [attribute, attribute] : [attribute.name, attribute.kind];
  const op: Operator | undefined =
    kind === "flag" || kind === "member" ? undefined : kind === "choice" || kind === "person" ? "=" : ">=";
  return { key: nextKey++, authority, name, ...(op && { op, value: "" }) };
}

export function draftOf(policy: Tree<Term>): DraftGroup {
  const convert = (node: Tree<Term>): Draft => {
    if (isGate(node))
      return newGroup(node.kind, node.children.map(convert), node.kind === "threshold" ? node.k : undefined);
    const { authority, name, op, value } = node;
    return { key: nextKey++, authority, name, ...(op && { op, value: String(value) }) };
  };
  const root = convert(policy);
  return isGroup(root) ? root : newGroup("and", [root]);
}

/** An empty group is left out, and a group of one is that one. `unfinished` says whether that hides anything. */
export function termsOf(draft: Draft): Tree<Term> | undefined {
  if (!isGroup(draft)) return draft;
  const children = draft.children.flatMap((child) => termsOf(child) ?? []);
  if (draft.kind === "threshold" && children.length > 0) return { kind: draft.kind, k: draft.k, children };
  return draft.kind !== "threshold" && children.length > 1 ? { kind: draft.kind, children } : children[0];
}

/** What the user has still to do, if anything. */
export function unfinished(draft: Draft, isRoot = true): string | undefined {
  if (!isGroup(draft)) return draft.value?.trim() === "" ? `Fill in the value for “${draft.name}”.` : undefined;
  if (draft.children.length === 0)
    return isRoot ? "Add an attribute to say who can open this." : "Add an attribute to the empty group, or remove it.";
  return draft.children.map((child) => unfinished(child, false)).find(Boolean);
}
