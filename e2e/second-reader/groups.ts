// The groups of "The capsule": their encodings, and the two hashes to G1.
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { bigEndian, concat, frame, tag, toBigInt } from "./notation.ts";
import { must, rejecting } from "./refusal.ts";

const { G1, G2, fields } = bls12_381;
export const { Fr, Fp12 } = fields;
export const g2 = G2.Point.BASE;
export const gT = bls12_381.pairing(G1.Point.BASE, g2);

/** The product of e(P, Q) over the pairs. The library refuses the identity, whose pairing is 1. */
export const pairings = (pairs) =>
  bls12_381.pairingBatch(pairs.filter(([P, Q]) => !P.is0() && !Q.is0()).map(([g1, g2]) => ({ g1, g2 })));

export const readG1 = (bytes) => rejecting("not in G1", () => G1.Point.fromBytes(bytes));
export const readG2 = (bytes) => rejecting("not in G2", () => G2.Point.fromBytes(bytes));

/** Any element of Fp12: whether it is in GT is left to the caller. */
export function readFp12(bytes) {
  function fp(i) {
    const value = toBigInt(bytes.subarray(48 * i, 48 * (i + 1)));
    must(value < fields.Fp.ORDER, "a coefficient that is not below p");
    return value;
  }
  const fp2 = (i) => ({ c1: fp(i), c0: fp(i + 1) });
  const fp6 = (i) => ({ c0: fp2(i), c1: fp2(i + 2), c2: fp2(i + 4) });
  return { c0: fp6(0), c1: fp6(6) };
}

export function writeFp12(element) {
  const coefficients = [element.c0, element.c1].flatMap(({ c0, c1, c2 }) => [c0, c1, c2]);
  return concat(...coefficients.flatMap(({ c0, c1 }) => [bigEndian(c1, 48), bigEndian(c0, 48)]));
}

const hashToG1 = (letter, message) =>
  G1.hashToCurve(message, { DST: tag(`${letter}/BLS12381G1_XMD:SHA-256_SSWU_RO_`) });
export const H = (id) => hashToG1("H", Buffer.from(id));
export const F = (keyId, token, epoch) => hashToG1("F", frame(keyId, token, epoch));

export function readPublicKey(authority) {
  const [E, Y] = [readFp12(authority.E), readG2(authority.Y)];
  must(Fp12.eql(Fp12.pow(E, Fr.ORDER), Fp12.ONE), "E is not in GT");
  must(!Fp12.eql(E, Fp12.ONE) && !Y.is0(), "a public key that is the identity");
  return { E, Y };
}
