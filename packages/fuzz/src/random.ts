import { type Bytes, byteStream, readUint } from "@polyseal/primitives";

/** Choices that follow from a seed and a name, so that one target's run does not depend on which others ran. */
export class Random {
  readonly bytes: (length: number) => Bytes;

  constructor(seed: number, name: string) {
    this.bytes = byteStream("fuzz", seed, name);
  }

  /** From 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return Math.floor((readUint(this.bytes(4)) / 2 ** 32) * limit);
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  /** The list must not be empty. */
  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  /** From 1 to `most`, and usually small. */
  size(most: number): number {
    return 1 + this.below(Math.min(most, 2 ** this.below(Math.log2(most) + 1)));
  }
}
