// KeyGen (section 4.1): K = g1^α · H(id)^y · F(u)^t in G1, and K' = g2^t in G2.

import { type Bytes, Cache, concat, PolysealError, toHex } from "@polyseal/primitives";
import { G1, G2, GT, multiPairing, pairing, scalar } from "@polyseal/wasm";
import { checkPublicKey, type PublicKey, readMasterSecret } from "./authority-key.ts";
import { F, generators, H, type Label, powerOfF } from "./parameters.ts";

export interface AttributeKey {
  K: G1;
  KPrime: G2;
}

export const ATTRIBUTE_KEY_SIZE = G1.encodedSize + G2.encodedSize;

const encodeKey = ({ K, KPrime }: AttributeKey): Bytes => concat([G1.encode(K), G2.encode(KPrime)]);

/** Fails with `bad-key` unless both halves are in their subgroups. */
export function decodeKey(bytes: Bytes): AttributeKey {
  const [K, KPrime] = [G1.decode(bytes.subarray(0, G1.encodedSize)), G2.decode(bytes.subarray(G1.encodedSize))];
  if (!K || !KPrime) throw new PolysealError("bad-key", "An attribute key is not a valid key.");
  return { K, KPrime };
}

const decoded = new Cache<AttributeKey>(4096);

/** As `decodeKey`, for a key that the device keeps: the same bytes are checked only once. */
export const heldKey = (bytes: Bytes): AttributeKey => decoded.obtain(toHex(bytes), () => decodeKey(bytes));

/** Multiplies in F(u)^t and g2^t for a fresh t: the second half of KeyGen, and all of re-randomising. */
function blind({ K, KPrime }: AttributeKey, u: Label): AttributeKey {
  const t = scalar.random();
  return { K: G1.product([K, powerOfF(u, t)]), KPrime: G2.product([KPrime, generators().g2.power(t)]) };
}

/** One key for each label. The labels must carry the id of this secret's public key. */
export function issueKeys(masterSecret: Bytes, id: string, labels: readonly Label[]): Bytes[] {
  const { alpha, y } = readMasterSecret(masterSecret);
  const personal = { K: G1.product([G1.power(G1.generator, alpha), G1.power(H(id), y)]), KPrime: G2.identity };
  generators().g2.expect(labels.length);
  return labels.map((u) => encodeKey(blind(personal, u)));
}

/**
 * What a device does with keys that it receives. It checks e(K, g2) = E · e(H(id), Y) · e(F(u), K') for each, and
 * re-randomises it, so that the key it keeps is one that the authority never saw. Fails with `bad-key`.
 */
export function acceptKeys(
  publicKey: PublicKey,
  id: string,
  labels: readonly Label[],
  keys: readonly Bytes[],
): Bytes[] {
  const { E, Y } = checkPublicKey(publicKey);
  const expected = GT.product([E.base, pairing(H(id), Y.base)]);
  generators().g2.expect(labels.length);
  return labels.map((u, i) => {
    const key = decodeKey(keys[i] ?? new Uint8Array());
    const actual = multiPairing([
      [key.K, G2.generator],
      [G1.invert(F(u)), key.KPrime],
    ]);
    if (!GT.equal(actual, expected)) throw new PolysealError("bad-key", "An attribute key does not fit its attribute.");
    return encodeKey(blind(key, u));
  });
}
