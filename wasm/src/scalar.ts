import { type Bytes, type Heap, type Pointer, withHeap } from "./mcl.ts";

/** An integer modulo the order of the three groups, from 0 to `ORDER - 1`. */
export type Scalar = bigint;

export const ORDER = 0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001n;
const SIZE = 32;

function reduce(value: bigint): Scalar {
  const rest = value % ORDER;
  return rest < 0n ? rest + ORDER : rest;
}

/** Reads big-endian bytes modulo the order. From 48 uniform bytes or more, the bias is negligible. */
function fromBytes(bytes: Uint8Array): Scalar {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let value = 0n;
  let at = 0;
  for (; at < bytes.length % 8; at++) value = (value << 8n) | BigInt(view.getUint8(at));
  for (; at < bytes.length; at += 8) value = (value << 64n) | view.getBigUint64(at);
  return value % ORDER;
}

/** 32 bytes, big-endian. */
function toBytes(value: Scalar): Bytes {
  const bytes = new Uint8Array(SIZE);
  const view = new DataView(bytes.buffer);
  for (let word = 0; word < 4; word++) view.setBigUint64(24 - 8 * word, value >> BigInt(64 * word));
  return bytes;
}

function random(): Scalar {
  return fromBytes(crypto.getRandomValues(new Uint8Array(48)));
}

function invert(value: Scalar): Scalar {
  return withHeap((heap) => {
    const pointer = putScalars(heap, [value]);
    const out = heap.reserve(SIZE);
    heap.mcl._mclBnFr_inv(pointer, pointer);
    heap.mcl._mclBnFr_serialize(out, SIZE, pointer);
    return fromBytes(heap.take(out, SIZE));
  });
}

/** Lays scalars out as a C array in mcl's own form. */
export function putScalars(heap: Heap, values: readonly Scalar[]): Pointer {
  const plain = heap.put(values.map(toBytes));
  const out = heap.reserve(values.length * SIZE);
  for (let at = 0; at < values.length * SIZE; at += SIZE) heap.mcl._mclBnFr_setBigEndianMod(out + at, plain + at, SIZE);
  return out;
}

export const scalar = { reduce, fromBytes, toBytes, random, invert };
