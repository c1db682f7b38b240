import { type Bytes, Cache, digest, toHex } from "@polyseal/primitives";
import { type Encapsulation, hashContext, type KeyHolder, openCapsule, sealCapsule } from "./capsule.ts";
import type { Context } from "./scheme.ts";

/** One device's capsules, in memory only, so that many files under one policy cost one pairing computation each way. */
export class Capsules {
  // Kept apart on purpose. Whoever made a capsule knows its secret, so a device must seal only with its own.
  readonly #made = new Cache<Encapsulation>(32);
  readonly #opened = new Cache<Bytes>(4096);

  seal(context: Context): Encapsulation {
    return this.#made.obtain(toHex(hashContext(context)), () => sealCapsule(context));
  }

  /** As `openCapsule`. */
  async open(context: Context, capsule: Bytes, holder: KeyHolder): Promise<Bytes | undefined> {
    const name = toHex(hashContext(context)) + toHex(await digest(capsule));
    const secret = this.#opened.get(name) ?? openCapsule(context, capsule, holder);
    if (secret) this.#opened.set(name, secret);
    return secret;
  }
}
