// The Fujisaki-Okamoto transform, which makes the scheme a key encapsulation that resists chosen ciphertexts.

import {
  type Bytes,
  byteStream,
  concat,
  deriveKey,
  encode,
  equalBytes,
  hash,
  leaves,
  PolysealError,
  present,
  randomBytes,
} from "@polyseal/primitives";
import { G1, G2, GT, scalar } from "@polyseal/wasm";
import { decodeKey } from "./attribute-key.ts";
import { keyIdOf } from "./authority-key.ts";
import type { Label } from "./parameters.ts";
import { type CiphertextRow, type Context, decrypt, encrypt } from "./scheme.ts";
import { type Coins, recombination } from "./sharing.ts";

const SEED_SIZE = 32;
const ROW_SIZE = GT.encodedSize + 2 * G2.encodedSize + G1.encodedSize;

export interface Encapsulation {
  /** The masked seed, then C1, C2, C3 and C4 of each row. */
  capsule: Bytes;
  secret: Bytes;
}

/** One person's attribute keys. */
export interface KeyHolder {
  id: string;
  keyFor(label: Label): Bytes | undefined;
}

export const hashContext = ({ tree, keys }: Context): Bytes =>
  hash("capsule/context", encode(tree), ...keys.map(keyIdOf));

/** What each row asks for, left to right. */
export function labelsOf({ tree, keys }: Context): Label[] {
  const ids = keys.map(keyIdOf);
  return leaves(tree).map(({ key, token, epoch }) => ({ keyId: present(ids[key]), token, epoch }));
}

function mask(seed: Bytes, blinding: GT): Bytes {
  return hash("capsule/mask", GT.encode(blinding)).map((byte, i) => byte ^ present(seed[i]));
}

function sealWithSeed(context: Context, seed: Bytes): Encapsulation {
  const contextHash = hashContext(context);
  const coins = (use: string): Coins => {
    const next = byteStream("capsule/coins", seed, contextHash, use);
    return () => scalar.fromBytes(next(48));
  };
  const { blinding, rows } = encrypt(context, {
    z: coins("z"),
    lambda: coins("lambda"),
    omega: coins("omega"),
    t: coins("t"),
  });
  const encoded = rows.flatMap(({ C1, C2, C3, C4 }) => [GT.encode(C1), G2.encode(C2), G2.encode(C3), G1.encode(C4)]);
  return {
    capsule: concat([mask(seed, blinding), ...encoded]),
    secret: deriveKey(seed, "capsule/secret", contextHash),
  };
}

/** Fails with `bad-key` if a public key is not valid. */
export function sealCapsule(context: Context): Encapsulation {
  return sealWithSeed(context, randomBytes(SEED_SIZE));
}

/** One error for every cause, so that a failure tells whoever made the capsule nothing. */
function refuse(): never {
  throw new PolysealError("bad-capsule", "The file's lock does not open with these keys: it is damaged or forged.");
}

/** Only the rows in use are parsed. The second seal vouches for every byte, of these and of the rest. */
function readRow(capsule: Bytes, x: number): CiphertextRow {
  let offset = SEED_SIZE + x * ROW_SIZE;
  const next = (size: number): Bytes => {
    offset += size;
    return capsule.subarray(offset - size, offset);
  };
  return {
    C1: GT.decodeUnchecked(next(GT.encodedSize)) ?? refuse(),
    C2: G2.decodeUnchecked(next(G2.encodedSize)) ?? refuse(),
    C3: G2.decodeUnchecked(next(G2.encodedSize)) ?? refuse(),
    C4: G1.decodeUnchecked(next(G1.encodedSize)) ?? refuse(),
  };
}

/**
 * Recovers the seed, seals again and compares every byte. Gives undefined if the holder has too few keys to try.
 * Fails with `bad-capsule` if the capsule is not an honest one, or the keys are not what they claim to be.
 */
export function openCapsule(context: Context, capsule: Bytes, holder: KeyHolder): Bytes | undefined {
  const keys = labelsOf(context).map((label) => holder.keyFor(label));
  if (capsule.length !== SEED_SIZE + keys.length * ROW_SIZE) refuse();
  const weights = recombination(context.tree, (_, x) => keys[x] !== undefined);
  if (!weights) return undefined;

  const shares = weights.map(({ row, c }) => ({ row: readRow(capsule, row), key: decodeKey(present(keys[row])), c }));
  const seed = mask(capsule.subarray(0, SEED_SIZE), decrypt(holder.id, shares));
  const again = sealWithSeed(context, seed);
  return equalBytes(again.capsule, capsule) ? again.secret : refuse();
}
