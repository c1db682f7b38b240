/** The shape that every stage of a policy shares, from its text to the scheme's rows. Only the leaves differ. */
export type Tree<Leaf> = Leaf | Gate<Leaf>;

export type Gate<Leaf> =
  { kind: "and" | "or"; children: Tree<Leaf>[] } | { kind: "threshold"; k: number; children: Tree<Leaf>[] };

export function isGate<Leaf extends object>(node: Tree<Leaf>): node is Gate<Leaf> {
  return "children" in node;
}

/** How many children must hold. */
export function quorum<Leaf>(gate: Gate<Leaf>): number {
  return gate.kind === "threshold" ? gate.k : gate.kind === "and" ? gate.children.length : 1;
}

/** Left to right: the order of rows everywhere. */
export function leaves<Leaf extends object>(node: Tree<Leaf>): Leaf[] {
  return isGate(node) ? node.children.flatMap((child) => leaves(child)) : [node];
}

/** Replaces each leaf, left to right, by a leaf or by a whole subtree. */
export function mapLeaves<From extends object, To>(
  tree: Tree<From>,
  change: (leaf: From, index: number) => Tree<To>,
): Tree<To> {
  let index = 0;
  const visit = (node: Tree<From>): Tree<To> =>
    isGate(node) ? { ...node, children: node.children.map(visit) } : change(node, index++);
  return visit(tree);
}

export function evaluate<Leaf extends object>(node: Tree<Leaf>, holds: (leaf: Leaf) => boolean): boolean {
  if (!isGate(node)) return holds(node);
  let wanted = quorum(node);
  return node.children.some((child) => evaluate(child, holds) && --wanted === 0);
}
