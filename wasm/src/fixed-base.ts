import { bitCount, buildComb, type Comb, combProduct, entryCount, type Shape, shapeOf } from "./comb.ts";
import type { Group } from "./group.ts";
import type { Bytes } from "./mcl.ts";
import type { Scalar } from "./scalar.ts";

/** Each about twice the size of the one before, from 64 entries to 8,192. */
const SHAPES: Shape[] = [
  shapeOf(6, 2),
  shapeOf(6, 4),
  shapeOf(8, 2),
  shapeOf(8, 4),
  shapeOf(10, 2),
  shapeOf(11, 2),
  shapeOf(11, 4),
  shapeOf(13, 2),
];

// Costs are counted in products with a table entry. A square costs about the same share of one in all three groups.
const SQUARE_COST = 0.65;
const costOfUse = ({ blocks, columns }: Shape): number => blocks * columns + (columns - 1) * SQUARE_COST;

type Term<E extends Bytes> = readonly [FixedBase<E>, Scalar];

/** Powers of one base, through a table that grows with the work, so that a one-off use never pays for one. */
export class FixedBase<E extends Bytes> {
  readonly base: E;
  readonly #group: Group<E>;
  readonly #maxEntries: number;
  #table: Comb | undefined;
  #usesOfTable = 0;

  /** `maxEntries` bounds the memory, where there are many bases. */
  constructor(group: Group<E>, base: E, maxEntries = Number.POSITIVE_INFINITY) {
    this.#group = group;
    this.base = base;
    this.#maxEntries = maxEntries;
  }

  /** How many elements the table holds. */
  get entries(): number {
    return this.#table ? entryCount(this.#table) : 0;
  }

  /** Announces `count` powers. Builds a larger table if it would have paid for itself over these and the earlier ones. */
  expect(count: number): void {
    const { powerCost, entryCost } = this.#group.definition;
    const uses = this.#usesOfTable + count;
    let best: Shape | undefined;
    let bestCost = uses * (this.#table ? costOfUse(this.#table) : powerCost);
    for (const shape of SHAPES) {
      const cost = bitCount(shape) * SQUARE_COST + entryCount(shape) * entryCost + uses * costOfUse(shape);
      if (cost < bestCost && entryCount(shape) <= this.#maxEntries) [best, bestCost] = [shape, cost];
    }
    if (!best) return;
    this.#table = buildComb(this.#group, this.base, best);
    this.#usesOfTable = 0;
  }

  power(exponent: Scalar): E {
    return FixedBase.product([this, exponent]);
  }

  /** The product of each base to its exponent. Bases without a table share one multi-exponentiation. */
  static product<E extends Bytes>(...terms: [Term<E>, ...Term<E>[]]): E {
    const group = terms[0][0].#group;
    const tabled: [Comb, Scalar][] = [];
    const plain: [E, Scalar][] = [];
    for (const [fixed, exponent] of terms) {
      fixed.#usesOfTable++;
      if (fixed.#table) tabled.push([fixed.#table, exponent]);
      else plain.push([fixed.base, exponent]);
    }
    if (tabled.length > 0) plain.push([combProduct(group, tabled), 1n]);
    return group.powerProduct(plain);
  }
}
