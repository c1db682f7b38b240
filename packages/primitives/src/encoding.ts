import * as cbor from "cborg";
import * as z from "zod";
import { type Bytes, equalBytes } from "./bytes.ts";
import { type ErrorCode, PolysealError } from "./errors.ts";
import { keepZodJitless } from "./jitless.ts";
import { displayText } from "./text.ts";

keepZodJitless();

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

/** About twice what a header with the deepest policy needs. Encoding takes time for each container times its depth. */
const MAX_NESTING = 256;

function isShallow(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return true;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return depth < MAX_NESTING && items.every((item) => isShallow(item, depth + 1));
}

/** Accepts only the one encoding of a value that fits the schema. Fails with `code`, naming `what`. */
export function decode<T>(bytes: Uint8Array, schema: z.ZodType<T>, code: ErrorCode, what: string): T {
  let value: unknown;
  let canonical: boolean;
  try {
    // A Buffer's slices share its memory, and a plain array's do not.
    value = cbor.decode(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length), STRICT);
    canonical = isShallow(value) && equalBytes(cbor.encode(value), bytes);
  } catch {
    canonical = false;
  }
  if (!canonical) throw new PolysealError(code, `${what} is not well formed.`);
  return conform(value, schema, code, what);
}

/** What Zod's own `validate` passes. Without it, each byte of a hostile list can cost several reports of a fault. */
const STOP_AT_FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** Checks a value against a schema, and names the first field at fault. */
export function conform<T>(value: unknown, schema: z.ZodType<T>, code: ErrorCode, what: string): T {
  let result: z.ZodSafeParseResult<T>;
  try {
    result = schema.safeParse(value, STOP_AT_FIRST_FAULT);
  } catch (error) {
    // Zod passes all of a field's faults as the arguments of one call, and a plain `z.array` can gather too many.
    if (error instanceof RangeError) throw new PolysealError(code, `${what} is not valid (it has too many faults).`);
    throw error;
  }
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const where = issue?.path.length ? `${issue.path.join(".")}: ` : "";
  // Both parts may repeat a key that the input's author chose.
  throw new PolysealError(code, `${what} is not valid (${displayText(`${where}${issue?.message}`.slice(0, 300))}).`);
}

/** A list that `conform` leaves at its first bad item. A `z.array` goes on past one that has the right type. */
export function listSchema<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(
    item.check((payload) => {
      if (payload.issues.length > 0) payload.issues.push({ code: "custom", input: payload.value, continue: false });
    }),
  );
}

function hasFormatTypes(value: unknown): boolean {
  if (value === null || typeof value === "string" || value instanceof Uint8Array) return true;
  return typeof value === "object" ? Object.values(value).every(hasFormatTypes) : Number.isSafeInteger(value);
}

/** A map whose unknown keys are passed over. Their values, like all in the format, hold no float and no boolean. */
export function openMapSchema<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  return z.unknown().refine(hasFormatTypes, "holds a float or a boolean").pipe(z.object(shape));
}

/** A byte string, of exactly `length` bytes if that is given. */
export function bytesSchema(length?: number): z.ZodType<Bytes, Bytes> {
  return z.custom<Bytes>(
    (value) => value instanceof Uint8Array && (length === undefined || value.length === length),
    length === undefined ? "expected bytes" : `expected ${length} bytes`,
  );
}
