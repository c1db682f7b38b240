import { type Bytes, concat } from "@polyseal/primitives";
import type { Random } from "../random.ts";

/** The ends of a byte's range, the flags of a compressed point, and CBOR's long, indefinite and forbidden heads. */
const NOTABLE = [
  0x00, 0x01, 0x17, 0x18, 0x1b, 0x3b, 0x40, 0x5a, 0x5b, 0x5f, 0x7a, 0x7f, 0x80, 0x9a, 0x9b, 0x9f, 0xa0, 0xba, 0xbf,
  0xc0, 0xc2, 0xe0, 0xf4, 0xf6, 0xf7, 0xf9, 0xfb, 0xff,
];

/** The sizes of a length, a hash, a point of G1 and G2, and an element of GT. */
const FIELD_SIZES = [2, 4, 8, 32, 48, 96, 576];

export function mutateBytes(input: Bytes, random: Random): Bytes {
  // Lengths are kept at the two ends of a file.
  const nearEnd = random.oneIn(2) ? random.below(16) : input.length - random.size(112);
  const at = Math.max(0, Math.min(input.length - 1, random.oneIn(4) ? nearEnd : random.below(input.length)));
  const span = random.size(64);
  const splice = (length: number, part: Uint8Array): Bytes =>
    concat([input.subarray(0, at), part, input.subarray(at + length)]);
  const overwrite = (part: Uint8Array): Bytes => splice(part.length, part).slice(0, input.length);
  const from = random.below(input.length);
  return random.pick<() => Bytes>([
    () => overwrite(Uint8Array.of((input[at] ?? 0) ^ (1 << random.below(8)))),
    () => overwrite(Uint8Array.of(random.pick(NOTABLE))),
    () => overwrite(random.bytes(span)),
    () => overwrite(new Uint8Array(random.pick(FIELD_SIZES)).fill(random.pick([0x00, 0xff]))),
    () => overwrite(input.subarray(from, from + random.pick(FIELD_SIZES))),
    () => {
      const size = random.pick(FIELD_SIZES);
      const field = new Uint8Array(size).with(0, random.pick(NOTABLE));
      // Counted from the end, because a capsule's elements follow its seed.
      const start = input.length - size - 48 * random.below(input.length / 48);
      return start < 0 ? field : concat([input.subarray(0, start), field, input.subarray(start + size)]);
    },
    () => splice(0, input.subarray(from, from + span)),
    () => splice(0, new Uint8Array(random.size(16_384)).fill(random.pick(NOTABLE))),
    () => splice(span, new Uint8Array()),
    () => input.slice(0, at),
  ])();
}
