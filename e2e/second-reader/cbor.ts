// The format's deterministic subset of CBOR. Maps are objects with no prototype, and byte strings are Buffers.
import { isUtf8 } from "node:buffer";
import { bigEndian, concat, toBigInt } from "./notation.ts";
import { must } from "./refusal.ts";

const [UNSIGNED, NEGATIVE, BYTES, TEXT, ARRAY, MAP] = [0, 1, 2, 3, 4, 5];
const NULL = 0xf6;
/** Guards the stack. The deepest policy that the format allows needs about half of this. */
const MAX_NESTING = 256;

function head(major, argument) {
  if (argument < 24) return Buffer.of((major << 5) | Number(argument));
  const width = [2 ** 8, 2 ** 16, 2 ** 32, Infinity].findIndex((limit) => argument < limit);
  return concat([(major << 5) | (24 + width)], bigEndian(argument, 2 ** width));
}

export function encode(value) {
  if (value === null) return Buffer.of(NULL);
  if (typeof value === "number") return value < 0 ? head(NEGATIVE, -1 - value) : head(UNSIGNED, value);
  if (typeof value === "string") return concat(head(TEXT, Buffer.byteLength(value)), value);
  if (Buffer.isBuffer(value)) return concat(head(BYTES, value.length), value);
  if (Array.isArray(value)) return concat(head(ARRAY, value.length), ...value.map(encode));
  const entries = Object.entries(value).map((entry) => entry.map(encode));
  entries.sort(([a], [b]) => Buffer.compare(a, b));
  return concat(head(MAP, entries.length), ...entries.flat());
}

export function decode(bytes) {
  let at = 0;

  function take(size) {
    must(size <= bytes.length - at, "CBOR that is cut short");
    at += size;
    return bytes.subarray(at - size, at);
  }

  function map(size, nesting) {
    const result = Object.create(null);
    let previous = Buffer.alloc(0);
    for (let i = 0; i < size; i++) {
      const start = at;
      const key = item(nesting);
      const encoded = bytes.subarray(start, at);
      must(typeof key === "string" && Buffer.compare(previous, encoded) < 0, "keys that are not sorted text");
      previous = encoded;
      result[key] = item(nesting);
    }
    return result;
  }

  function item(nesting) {
    must(nesting <= MAX_NESTING, "CBOR that is nested too deeply");
    const start = at;
    const [first] = take(1);
    if (first === NULL) return null;
    const [major, minor] = [first >> 5, first & 31];
    must(major <= MAP && minor < 28, "CBOR outside the subset");
    const argument = minor < 24 ? BigInt(minor) : toBigInt(take(2 ** (minor - 24)));
    must(head(major, argument).equals(bytes.subarray(start, at)), "a number that is not in its shortest form");
    // Rounding above 2^53 is harmless: every integer that is used has a range below that.
    const size = Number(argument);
    if (major === UNSIGNED) return size;
    if (major === NEGATIVE) return -1 - size;
    if (major === BYTES) return take(size);
    if (major === TEXT) {
      const text = take(size);
      must(isUtf8(text), "text that is not UTF-8");
      return text.toString();
    }
    must(size <= bytes.length - at, "more items than bytes");
    return major === ARRAY ? Array.from({ length: size }, () => item(nesting + 1)) : map(size, nesting + 1);
  }

  const value = item(0);
  must(at === bytes.length, "bytes after the CBOR");
  return value;
}
