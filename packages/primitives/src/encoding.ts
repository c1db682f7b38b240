import * as cbor from "cborg";
import * as z from "zod";
import { type Bytes, equalBytes } from "./bytes.ts";
import { type ErrorCode, PolysealError } from "./errors.ts";

// Zod would otherwise compile schemas with `new Function`, which the web app's CSP forbids.
z.config({ jitless: true });

const STRICT = {
  strict: true,
  allowIndefinite: false,
  allowUndefined: false,
  allowInfinity: false,
  allowNaN: false,
  allowBigInt: false,
  rejectDuplicateMapKeys: true,
};

/** Deterministic CBOR (RFC 8949, section 4.2.1). */
export function encode(value: unknown): Bytes {
  // In Node the encoder may answer with a view of a shared pool.
  return new Uint8Array(cbor.encode(value));
}

/** Accepts only the one encoding of a value that fits the schema. Fails with `code`, naming `what`. */
export function decode<T>(bytes: Uint8Array, schema: z.ZodType<T>, code: ErrorCode, what: string): T {
  let value: unknown;
  let canonical: boolean;
  try {
    // A Buffer's slices share its memory, and a plain array's do not.
    value = cbor.decode(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length), STRICT);
    canonical = equalBytes(cbor.encode(value), bytes);
  } catch {
    canonical = false;
  }
  if (!canonical) throw new PolysealError(code, `${what} is not well formed.`);
  return conform(value, schema, code, what);
}

/** Checks a value against a schema, and names the first field at fault. */
export function conform<T>(value: unknown, schema: z.ZodType<T>, code: ErrorCode, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const where = issue?.path.length ? `${issue.path.join(".")}: ` : "";
  throw new PolysealError(code, `${what} is not valid (${`${where}${issue?.message}`.slice(0, 300)}).`);
}

/** A byte string, of exactly `length` bytes if that is given. */
export function bytesSchema(length?: number): z.ZodType<Bytes, Bytes> {
  return z.custom<Bytes>(
    (value) => value instanceof Uint8Array && (length === undefined || value.length === length),
    length === undefined ? "expected bytes" : `expected ${length} bytes`,
  );
}
