import { type Bytes, concat, decode, encode, equalBytes, fromHex, uint } from "@polyseal/primitives";
import { MAX_HEADER_SIZE } from "@polyseal/protocol";
import * as z from "zod";
import { cborTarget, insist, repeated } from "../target.ts";

/** Most of a header. */
const FLOOD_SIZE = MAX_HEADER_SIZE - 16_384;

/** As many copies of a value as fit in a header. */
export const flood = <T>(value: T): T[] => new Array<T>(Math.floor(FLOOD_SIZE / encode(value).length)).fill(value);

const nested = (depth: number, inner: Bytes): Bytes => concat([repeated(fromHex("81"), depth), inner]);

export const encodingTarget = cborTarget({
  name: "cbor",
  seeds: [
    encode({ a: [1, -300, 2 ** 40], bb: { text: "łódź", none: null }, c: Uint8Array.of(1, 2, 3) }),
    encode(["type", 1, encode({ inner: [] }), new Uint8Array(64)]),
  ],
  *extremes() {
    for (const head of ["5a", "7a", "9a", "ba"]) yield fromHex(`${head}7fffffff00`);
    for (const head of ["5b", "7b", "9b", "bb"]) yield fromHex(`${head}001fffffffffffff00`);
    yield nested(FLOOD_SIZE, fromHex("00"));
    const count = FLOOD_SIZE / 2;
    const lists = concat([fromHex("9a"), uint(count, 4), repeated(fromHex("8100"), count)]);
    for (const depth of [250, 1500]) yield nested(depth, lists);
  },
  run(input) {
    const value = decode(input, z.unknown(), "bad-input", "The input");
    insist(equalBytes(encode(value), input), "a value has one encoding");
  },
});
