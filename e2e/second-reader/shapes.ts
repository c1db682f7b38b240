// Predicates for decoded CBOR, with the types of "Notation".
export const anything = () => true;
export const oneOf =
  (...allowed) =>
  (value) =>
    allowed.includes(value);
export const nullOr = (fits) => (value) => value === null || fits(value);
export const integer = (min, max) => (value) => Number.isInteger(value) && min <= value && value <= max;
export const anyBytes = (value) => Buffer.isBuffer(value);
export const bytes = (size) => (value) => anyBytes(value) && value.length === size;
export const matching = (pattern) => (value) => typeof value === "string" && pattern.test(value);
export const text = (min, max) => (value) => typeof value === "string" && integer(min, max)(Buffer.byteLength(value));
export const list =
  (fits, min = 0, max = Infinity) =>
  (value) =>
    Array.isArray(value) && integer(min, max)(value.length) && value.every(fits);

export const openMap = (shape) => (value) =>
  value !== null &&
  Object.getPrototypeOf(value) === null &&
  Object.entries(shape).every(([key, fits]) => key in value && fits(value[key]));
export const map = (shape) => (value) =>
  openMap(shape)(value) && Object.keys(value).length === Object.keys(shape).length;

export const time = integer(0, 8.64e15);
export const id = matching(/^[0-9a-f]{40}$/);

const label = matching(/^(?!-)[a-z0-9-]{1,63}(?<!-)$/);
export const domain = (value) => text(1, 253)(value) && value.split(".").every(label);

const run = matching(/^[a-z0-9!#$%&'*+/=?^_`{|}~-]+$/);
export function globalId(value) {
  if (!text(1, 254)(value)) return false;
  const parts = value.split("@");
  return parts.length === 2 && parts[0].split(".").every(run) && domain(parts[1]);
}

const fold = (value) =>
  value
    .replace(/\p{White_Space}+/gu, " ")
    .trim()
    .normalize("NFC")
    .toLowerCase()
    .normalize("NFC");
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/u;
export const name = (value) => text(1, 256)(value) && fold(value) === value && !UNSEEN.test(value);
