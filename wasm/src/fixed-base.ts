import type { Group } from "./group.ts";
import { type Bytes, withHeap } from "./mcl.ts";
import type { Scalar } from "./scalar.ts";

/** A scalar has 255 bits, and signed digits can carry into one more. */
const BITS = 256;
const WIDTHS = [4, 5, 6, 7, 8];

/** Row i holds base^(d · 2^(width·i)) for d = 1 .. 2^(width-1). Negative digits use the inverse, which is cheap. */
interface Table {
  width: number;
  entries: Bytes;
}

const rowCount = (width: number): number => Math.ceil(BITS / width);
const rowLength = (width: number): number => 2 ** (width - 1);

/** Powers of one base, through a table that grows with the work, so that a one-off use never pays for one. */
export class FixedBase<E extends Bytes> {
  readonly base: E;
  readonly #group: Group<E>;
  #table: Table | undefined;
  #usesOfTable = 0;

  constructor(group: Group<E>, base: E) {
    this.#group = group;
    this.base = base;
  }

  /** The table's window in bits, or 0 while there is no table. */
  get width(): number {
    return this.#table?.width ?? 0;
  }

  /** Announces `count` powers. Builds a wider table if it would have paid for itself over these and the earlier ones. */
  expect(count: number): void {
    const uses = this.#usesOfTable + count;
    let best = this.width;
    let bestCost = uses * (best === 0 ? this.#group.definition.powerCost : rowCount(best));
    for (const width of WIDTHS) {
      const cost = rowCount(width) * (rowLength(width) + uses);
      if (cost < bestCost) [best, bestCost] = [width, cost];
    }
    if (best === this.width) return;
    this.#table = buildTable(this.#group, this.base, best);
    this.#usesOfTable = 0;
  }

  power(exponent: Scalar): E {
    this.#usesOfTable++;
    return this.#table ? lookUp(this.#group, this.#table, exponent) : this.#group.power(this.base, exponent);
  }
}

function buildTable<E extends Bytes>(group: Group<E>, base: E, width: number): Table {
  const size = group.definition.structSize;
  const rowBytes = rowLength(width) * size;
  const entries = new Uint8Array(rowCount(width) * rowBytes);
  withHeap((heap) => {
    const { combine, normalize } = group.operations(heap.mcl);
    const row = heap.reserve(rowBytes);
    const last = row + rowBytes - size;
    heap.memory().set(base, row);
    for (let offset = 0; offset < entries.length; offset += rowBytes) {
      for (let entry = row; entry < last; entry += size) combine(entry + size, entry, row);
      normalize?.(row, row, rowLength(width));
      entries.set(heap.memory().subarray(row, row + rowBytes), offset);
      combine(row, last, last);
    }
  });
  return { width, entries };
}

function lookUp<E extends Bytes>(group: Group<E>, { width, entries }: Table, exponent: Scalar): E {
  const size = group.definition.structSize;
  const half = rowLength(width);
  const shift = BigInt(width);
  const identity = group.identity;
  return withHeap((heap) => {
    const { combine, invert } = group.operations(heap.mcl);
    const out = heap.put([identity]);
    const entry = heap.reserve(size);
    const memory = heap.memory();
    let rest = exponent;
    for (let row = 0; rest > 0n; row++) {
      let digit = Number(BigInt.asUintN(width, rest));
      rest >>= shift;
      if (digit > half) {
        digit -= 2 * half;
        rest += 1n;
      }
      if (digit === 0) continue;
      const offset = (row * half + Math.abs(digit) - 1) * size;
      memory.set(entries.subarray(offset, offset + size), entry);
      if (digit < 0) invert(entry, entry);
      combine(out, out, entry);
    }
    return heap.take(out, size) as E;
  });
}
