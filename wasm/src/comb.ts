// Lim and Lee's comb with signed digits. An exponent is written as a sum of ±2^i, so that one table entry serves
// `teeth` of its bits, and its inverse serves their complement.

import type { Group } from "./group.ts";
import { type Bytes, withHeap } from "./mcl.ts";
import { ORDER, type Scalar, scalar } from "./scalar.ts";

const SCALAR_BITS = 255;

/** Tooth t of block j reads bit (j · teeth + t) · columns + i in column i. */
export interface Shape {
  teeth: number;
  blocks: number;
  columns: number;
}

/** Entry m of a block is the product of its teeth, each inverted unless m has its bit. The top tooth never is. */
export interface Comb extends Shape {
  entries: Bytes;
}

export const shapeOf = (teeth: number, blocks: number): Shape => ({
  teeth,
  blocks,
  columns: Math.ceil(SCALAR_BITS / (teeth * blocks)),
});

export const entryCount = ({ teeth, blocks }: Shape): number => blocks << (teeth - 1);
export const bitCount = ({ teeth, blocks, columns }: Shape): number => teeth * blocks * columns;

export function buildComb<E extends Bytes>(group: Group<E>, base: E, shape: Shape): Comb {
  const size = group.definition.structSize;
  const entries = new Uint8Array(entryCount(shape) * size);
  const blockBytes = entries.length / shape.blocks;
  const { identity } = group;
  withHeap((heap) => {
    const { combine, square, invert, normalize } = group.operations(heap.mcl);
    const [tooth, inverse, block] = [heap.put([base]), heap.reserve(size), heap.reserve(blockBytes)];
    // A tooth's square turns its inverse into itself.
    const flips = heap.reserve(shape.teeth * size);
    for (let offset = 0; offset < entries.length; offset += blockBytes) {
      heap.memory().set(identity, block);
      for (let t = 0; t < shape.teeth; t++) {
        invert(inverse, tooth);
        combine(block, block, t === shape.teeth - 1 ? tooth : inverse);
        square(flips + t * size, tooth);
        for (let i = 0; i < shape.columns; i++) square(tooth, tooth);
      }
      normalize?.(flips, flips, shape.teeth);
      for (let filled = size, flip = flips; filled < blockBytes; filled *= 2, flip += size) {
        for (let at = block; at < block + filled; at += size) combine(at + filled, at, flip);
      }
      normalize?.(block, block, blockBytes / size);
      entries.set(heap.memory().subarray(block, block + blockBytes), offset);
    }
  });
  return { ...shape, entries };
}

/** Little-endian bits b such that the sum of (2b - 1) · 2^i is the exponent, modulo the order. */
function signsOf(exponent: Scalar, bits: number): Bytes {
  const doubled = (exponent + (1n << BigInt(bits)) - 1n) % ORDER;
  return scalar.toBytes((doubled & 1n ? doubled + ORDER : doubled) >> 1n).reverse();
}

function bitsUnder({ teeth, columns }: Shape, signs: Bytes, block: number, column: number): number {
  let bits = 0;
  for (let t = 0, bit = block * teeth * columns + column; t < teeth; t++, bit += columns)
    bits |= (((signs[bit >> 3] ?? 0) >> (bit & 7)) & 1) << t;
  return bits;
}

/** The product of each comb's base to its exponent, for at least one comb. They share their squarings. */
export function combProduct<E extends Bytes>(group: Group<E>, terms: readonly (readonly [Comb, Scalar])[]): E {
  const size = group.definition.structSize;
  const signed = terms.map(([comb, exponent]) => ({ comb, signs: signsOf(exponent, bitCount(comb)) }));
  return withHeap((heap) => {
    const { combine, square, invert } = group.operations(heap.mcl);
    const [out, entry] = [heap.reserve(size), heap.reserve(size)];
    // The first entry goes straight into the result.
    let target = out;
    for (let column = Math.max(...terms.map(([comb]) => comb.columns)) - 1; column >= 0; column--) {
      if (target !== out) square(out, out);
      for (const { comb, signs } of signed) {
        const half = 1 << (comb.teeth - 1);
        for (let block = 0; block < comb.blocks && column < comb.columns; block++) {
          const bits = bitsUnder(comb, signs, block, column);
          const offset = (block * half + (bits < half ? half - 1 - bits : bits - half)) * size;
          heap.memory().set(comb.entries.subarray(offset, offset + size), target);
          if (bits < half) invert(target, target);
          if (target !== out) combine(out, out, entry);
          target = entry;
        }
      }
    }
    return heap.take(out, size) as E;
  });
}
