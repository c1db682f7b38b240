// Encrypt, Decrypt and Re-Randomizing (section 4.1). These resist only a passive attacker: files use capsule.ts.

import { leaves, present, type Tree } from "@polyseal/primitives";
import { G1, G2, GT, multiPairing, type Scalar, scalar } from "@polyseal/wasm";
import type { AttributeKey } from "./attribute-key.ts";
import { checkPublicKey, type PublicKey } from "./authority-key.ts";
import { F, generators, H } from "./parameters.ts";
import { type Coins, share } from "./sharing.ts";

/** A leaf of the access tree. `key` is the paper's ρ(x), as an index into the context's keys. */
export interface Row {
  key: number;
  token: string;
  epoch: number;
}

/** All that a ciphertext is made under. */
export interface Context {
  tree: Tree<Row>;
  keys: PublicKey[];
}

export interface CiphertextRow {
  C1: GT;
  C2: G2;
  C3: G2;
  C4: G1;
}

/** A source for each use, so that the order in which they are drawn from cannot matter. */
export type CoinSources = Record<"z" | "lambda" | "omega" | "t", Coins>;

export const FRESH_COINS: CoinSources = {
  z: scalar.random,
  lambda: scalar.random,
  omega: scalar.random,
  t: scalar.random,
};

/** Gives the rows, and e(g1, g2)^z, by which the paper multiplies its message to make C0. */
export function encrypt({ tree, keys }: Context, coins: CoinSources): { blinding: GT; rows: CiphertextRow[] } {
  const { g2, gT } = generators();
  const rows = leaves(tree);
  const authorities = keys.map(checkPublicKey);
  gT.expect(rows.length + 1);
  g2.expect(2 * rows.length);
  authorities.forEach(({ E, Y }, key) => {
    const uses = rows.filter((row) => row.key === key).length;
    E.expect(uses);
    Y.expect(uses);
  });

  const z = coins.z();
  const lambda = share(tree, z, coins.lambda);
  const omega = share(tree, 0n, coins.omega);
  return {
    blinding: gT.power(z),
    rows: rows.map(({ key, token, epoch }, x) => {
      const { id, E, Y } = present(authorities[key]);
      const t = coins.t();
      return {
        C1: GT.product([gT.power(present(lambda[x])), E.power(t)]),
        C2: G2.invert(g2.power(t)),
        C3: G2.product([Y.power(t), g2.power(present(omega[x]))]),
        C4: G1.power(F({ keyId: id, token, epoch }), t),
      };
    }),
  };
}

/** A row in use, with the key for it and its constant c_x. */
export interface Share {
  row: CiphertextRow;
  key: AttributeKey;
  c: Scalar;
}

/**
 * ∏ (C1 · e(K, C2) · e(H(id), C3) · e(C4, K'))^c, which is e(g1, g2)^z when the keys are right and all one person's.
 * Each c moves into G1, where powers are cheapest, and the pairings with H(id) merge into one.
 */
export function decrypt(id: string, shares: readonly Share[]): GT {
  const pairs = shares.flatMap(({ row, key, c }): [G1, G2][] => [
    [G1.power(key.K, c), row.C2],
    [G1.power(row.C4, c), key.KPrime],
  ]);
  pairs.push([H(id), G2.powerProduct(shares.map(({ row, c }) => [row.C3, c]))]);
  return GT.product([GT.powerProduct(shares.map(({ row, c }) => [row.C1, c])), multiPairing(pairs)]);
}

/** The paper's own ciphertext of a message in GT. */
export interface Ciphertext {
  C0: GT;
  rows: CiphertextRow[];
}

/** The same message under fresh coins, from public values alone. A capsule cannot be re-randomised, by design. */
export function rerandomize(context: Context, ciphertext: Ciphertext): Ciphertext {
  const { blinding, rows } = encrypt(context, FRESH_COINS);
  return {
    C0: GT.product([ciphertext.C0, blinding]),
    rows: ciphertext.rows.map(({ C1, C2, C3, C4 }, x) => {
      const fresh = present(rows[x]);
      return {
        C1: GT.product([C1, fresh.C1]),
        C2: G2.product([C2, fresh.C2]),
        C3: G2.product([C3, fresh.C3]),
        C4: G1.product([C4, fresh.C4]),
      };
    }),
  };
}
