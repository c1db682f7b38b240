// AuthSetup (section 4.1): secret α and y, public E = e(g1, g2)^α and Y = g2^y.

import { type Bytes, Cache, concat, hash, PolysealError, toHex } from "@polyseal/primitives";
import { FixedBase, G2, GT, type Scalar, scalar } from "@polyseal/wasm";

/** An authority's public key as bytes, with the signing key of the authority that it belongs to. */
export interface PublicKey {
  signingKey: Bytes;
  E: Bytes;
  Y: Bytes;
}

/** A public key that has passed its checks. */
export interface CheckedKey {
  id: Bytes;
  E: FixedBase<GT>;
  Y: FixedBase<G2>;
}

/** The signing key is part of the id, so an authority that copies another's E gets labels that no key opens. */
export function keyIdOf({ signingKey, E, Y }: PublicKey): Bytes {
  return hash("key-id", signingKey, E, Y);
}

/** α then y, 32 bytes each. */
export function generateMasterSecret(): Bytes {
  return concat([scalar.toBytes(scalar.random()), scalar.toBytes(scalar.random())]);
}

export function readMasterSecret(secret: Bytes): { alpha: Scalar; y: Scalar } {
  return { alpha: scalar.fromBytes(secret.subarray(0, 32)), y: scalar.fromBytes(secret.subarray(32)) };
}

export function publicKeyOf(secret: Bytes, signingKey: Bytes): PublicKey {
  const { alpha, y } = readMasterSecret(secret);
  return { signingKey, E: GT.encode(GT.power(GT.generator, alpha)), Y: G2.encode(G2.power(G2.generator, y)) };
}

// With its largest tables, which take thousands of rows to earn, a key takes 6.8 MiB.
const checked = new Cache<CheckedKey>(16);

/** Fails with `bad-key` unless E and Y are in their subgroups and neither is the identity. */
export function checkPublicKey(key: PublicKey): CheckedKey {
  const id = keyIdOf(key);
  return checked.obtain(toHex(id), () => {
    const [E, Y] = [GT.decode(key.E), G2.decode(key.Y)];
    if (!E || !Y || GT.isIdentity(E) || G2.isIdentity(Y)) {
      throw new PolysealError("bad-key", "An organisation's public key is not a valid key.");
    }
    return { id, E: new FixedBase(GT, E), Y: new FixedBase(G2, Y) };
  });
}
