import type { Random } from "../random.ts";

const POLICY_WORDS = [
  ...["and", "or", "of", "not", "AND", "member", "person", "doctor", "years", "trained", "clearance", "department"],
  ...["high", "low", "oncology", "@h.example", "@u.example", "@x.example", '"ana@h.example"', "2 of (", "1 of ("],
  ...[" and ", " or ", " or nurse@h.example", " and years@h.example > 2", ", member@u.example"],
  ...["=", "<", "<=", ">", ">=", "≥", "!=", "==", "(", ")", ",", '"', "“", "»", "\\", "@", " ", "\n", "\r\n"],
];
const NUMBERS = [
  ...["0", "-0", "+1", "-1", "007", "1e3", "0x10", "1.5", "٣", "1000000000000000", "-1000000000000001"],
  ...["9007199254740993", "1900-01-01", "2258-11-11", "2258-11-12", "2026-02-30", "0000-00-00", "1/2/2026"],
];
const ADDRESS_PARTS = [
  ...["https://", "http://", "blob:", "file://", "localhost", "127.1", "[::1]", "xn--", "xn--a", ":0", ":65536"],
  ...["#", "?", "&", "%", "%00", "%2e", "&from=", "/", ".", "..", "-", ":", "<", ">", "CON", "nul.", "lpt¹"],
];
/** Latin-1 whose bytes are also UTF-8. */
const TWO_READINGS = ["\u00c3\u009f", "\u00c3\u00a9"];
const INHERITED_KEYS = ["__proto__", "constructor", "toString", "length", "children", "then"];
/** Controls, invisibles, surrogate halves, marks, and characters that case or normal form lengthen or merge. */
const CODE_POINTS = [
  0x00, 0x09, 0x1b, 0x7f, 0x85, 0xa0, 0xad, 0xdf, 0xe9, 0x130, 0x131, 0x17f, 0x1c5, 0x301, 0x307, 0x323, 0x338, 0x344,
  0x345, 0x378, 0x3a3, 0x3c2, 0x3c3, 0x958, 0xf73, 0x1100, 0x1161, 0x1e9e, 0x1fef, 0x200b, 0x2028, 0x202e, 0x212a,
  0x3002, 0xd800, 0xdc00, 0xfdfa, 0xfe0f, 0xfeff, 0xff0f, 0xfffd, 0xffff, 0x10400, 0x1d160, 0x1f600, 0x10ffff,
];

export const WORDS: readonly string[] = [
  ...POLICY_WORDS,
  ...NUMBERS,
  ...ADDRESS_PARTS,
  ...TWO_READINGS,
  ...INHERITED_KEYS,
  ...CODE_POINTS.map((point) => String.fromCodePoint(point)),
];

/** A little past the limit on policy text. */
const MAX_LENGTH = 70_000;

export function mutateText(text: string, random: Random): string {
  const at = random.below(text.length + 1);
  const span = random.size(24);
  const splice = (length: number, part: string): string => text.slice(0, at) + part + text.slice(at + length);
  const words = [...text.split(/\b/), ""];
  return random
    .pick<() => string>([
      () => splice(0, random.pick(WORDS)),
      () => splice(span, random.pick(WORDS)),
      () => text + random.pick(WORDS),
      () => words.with(random.below(words.length), random.pick(WORDS)).join(""),
      () => splice(0, String.fromCodePoint(random.below(random.pick([0x80, 0x600, 0x3000, 0x20000])))),
      () => splice(span, ""),
      () => splice(span, text.slice(at, at + span).toUpperCase()),
      () => splice(0, text.slice(at, at + span).repeat(random.size(2048))),
      () => splice(0, (random.pick(WORDS) + random.pick(["", ...WORDS])).repeat(random.size(16_384))),
      () => {
        const depth = random.size(40);
        return random.pick(["(", "1 of (", "nurse@h.example or ("]).repeat(depth) + text + ")".repeat(depth);
      },
    ])()
    .slice(0, MAX_LENGTH);
}
