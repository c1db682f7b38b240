import { evaluate, isGate, leaves, present, quorum, type Tree } from "@polyseal/primitives";

/** A leaf that holds once its item is picked. Items are numbered from 0, and several leaves may share one. */
export interface Slot {
  item: number;
}

/** Items decided in advance: true if given for nothing, false if ruled out. */
export type Fixed = ReadonlyMap<number, boolean>;

/** How many leaves a search may visit in all. The problem is NP-hard, and an answer must come while someone types. */
const BUDGET = 150_000;
const EPSILON = 1e-9;

interface Choice {
  cost: number;
  items: number[];
}

/**
 * The policy's shape with an item at each leaf. A gate of one child is left out: the budget counts leaves, and a
 * policy can stack thirty such gates on each.
 */
export function slotsOf<Leaf extends object>(node: Tree<Leaf>, itemOf: (leaf: Leaf) => number): Tree<Slot> {
  if (!isGate(node)) return { item: itemOf(node) };
  const children = node.children.map((child) => slotsOf(child, itemOf));
  return children.length === 1 ? present(children[0]) : { ...node, children };
}

/** Finds the fewest items that satisfy a tree, by branch and bound on the items that several leaves share. */
export class SmallestSetSearch {
  readonly #tree: Tree<Slot>;
  readonly #size: number;
  readonly #uses: number[] = [];
  #budget = BUDGET;
  /** False once a search has been cut short: its answers still have nothing to spare, but smaller ones may exist. */
  exact = true;

  constructor(tree: Tree<Slot>) {
    const slots = leaves(tree);
    this.#tree = tree;
    this.#size = slots.length;
    for (const { item } of slots) this.#uses[item] = (this.#uses[item] ?? 0) + 1;
  }

  get exhausted(): boolean {
    return this.#budget <= 0;
  }

  /** Undefined if no choice of items satisfies the tree. */
  find(given: Fixed): number[] | undefined {
    const fixed = new Map(given);
    let best: number[] | undefined;
    const branch = (picked: number[]): void => {
      this.#budget -= this.#size;
      const bound = this.#cheapest(this.#tree, fixed);
      if (!bound) return;
      const open = [...new Set(bound.items)];
      if (!best || picked.length + open.length < best.length) best = [...picked, ...open];
      const least = picked.length + Math.ceil(bound.cost - EPSILON);
      if (least >= best.length) return;
      const shared = open.reduce((a, b) => (present(this.#uses[b]) > present(this.#uses[a]) ? b : a));
      for (const isPicked of [true, false]) {
        if (least >= best.length) break;
        this.exact &&= !this.exhausted;
        if (this.exhausted) break;
        fixed.set(shared, isPicked);
        branch(isPicked ? [...picked, shared] : picked);
      }
      fixed.delete(shared);
    };
    branch([]);
    return best && (this.exact ? best : this.#withoutSpares(best, given)).sort((a, b) => a - b);
  }

  /** Spreads each item's cost of 1 over its leaves, which makes the cheapest choice a lower bound. */
  #cheapest(node: Tree<Slot>, fixed: Fixed): Choice | undefined {
    if (!isGate(node)) {
      const state = fixed.get(node.item);
      if (state === undefined) return { cost: 1 / present(this.#uses[node.item]), items: [node.item] };
      return state ? { cost: 0, items: [] } : undefined;
    }
    const options = node.children.flatMap((child) => this.#cheapest(child, fixed) ?? []);
    if (options.length < quorum(node)) return undefined;
    const chosen = options.sort((a, b) => a.cost - b.cost).slice(0, quorum(node));
    return { cost: chosen.reduce((sum, { cost }) => sum + cost, 0), items: chosen.flatMap(({ items }) => items) };
  }

  #withoutSpares(items: number[], given: Fixed): number[] {
    const kept = new Set(items);
    for (const item of items) {
      kept.delete(item);
      if (!evaluate(this.#tree, (slot) => given.get(slot.item) ?? kept.has(slot.item))) kept.add(item);
    }
    return [...kept];
  }
}
