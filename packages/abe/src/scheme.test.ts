import { leaves } from "@polyseal/primitives";
import { G1, G2, GT, loadCurve } from "@polyseal/wasm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeKey } from "./attribute-key.ts";
import { allows, and, authority, authorityOf, of, randomTrees, row, TOKENS } from "./authorities.fixture.ts";
import { acceptKeys, checkPublicKey } from "./index.ts";
import { decrypt, encrypt, FRESH_COINS, rerandomize } from "./scheme.ts";
import { recombination } from "./sharing.ts";

const [ANA, BO] = ["ana@h.example", "bo@u.example"];
await loadCurve();
const [hospital, university] = [authority(), authority()];
const keyOf = (id, token) => decodeKey([hospital, university][authorityOf(token)].issue(id, token));
const contextOf = (tree) => ({ tree, keys: [hospital.key, university.key] });

describe("the paper's scheme, with nothing in front of it", () => {
  test("too few keys give nothing, under any constants that would be right for some gate", () => {
    const [a, b, c] = ["a", "b", "c"].map((token) => row(token, authorityOf(token)));
    for (const tree of [and(a, b, c), of(3, a, b, c)]) {
      const { blinding, rows } = encrypt(contextOf(tree), FRESH_COINS);
      const attempt = (weights) =>
        GT.equal(
          blinding,
          decrypt(
            ANA,
            weights.map(({ row, c }) => ({ row: rows[row], key: keyOf(ANA, "abc"[row]), c })),
          ),
        );
      expect(attempt(recombination(tree, () => true))).toBe(true);
      for (const k of [1, 2])
        for (const missing of [0, 1, 2]) {
          const weights = recombination(of(k, a, b, c), (_, x) => x !== missing);
          expect(attempt(weights)).toBe(false);
          expect(attempt(weights.map((weight) => ({ ...weight, c: 1n })))).toBe(false);
        }
    }
  });

  test("two people who fail alone gain nothing by pooling, even when each decrypts their own rows", () => {
    const split = fc.tuple(randomTrees, fc.subarray(TOKENS)).filter(
      ([tree, anas]) =>
        !allows(tree, anas) &&
        !allows(
          tree,
          TOKENS.filter((token) => !anas.includes(token)),
        ),
    );
    const fails = ([tree, anas]) => {
      const { blinding, rows } = encrypt(contextOf(tree), FRESH_COINS);
      const shares = recombination(tree, () => true).map(({ row, c }) => {
        const { token } = leaves(tree)[row];
        const owner = anas.includes(token) ? ANA : BO;
        return { row: rows[row], key: keyOf(owner, token), c, owner };
      });
      const apart = GT.product(
        [ANA, BO].map((id) =>
          decrypt(
            id,
            shares.filter(({ owner }) => owner === id),
          ),
        ),
      );
      for (const result of [decrypt(ANA, shares), decrypt(BO, shares), apart])
        expect(GT.equal(result, blinding)).toBe(false);
    };
    fc.assert(fc.property(split, fails), { seed: 13, numRuns: 20 });
  });

  test("each row has its own t, even for the same attribute", () => {
    const { rows } = encrypt(contextOf(and(row("a"), row("a"), row("b", 1))), FRESH_COINS);
    expect(new Set(rows.map(({ C2 }) => String(G2.encode(C2)))).size).toBe(3);
  });

  test("a re-randomised ciphertext shares no value with the first, and holds the same message", () => {
    const context = contextOf(of(2, row("a"), row("b", 1), row("c")));
    const message = GT.power(GT.generator, 42n);
    const { blinding, rows } = encrypt(context, FRESH_COINS);
    const first = { C0: GT.product([message, blinding]), rows };
    const second = rerandomize(context, first);

    expect(GT.equal(first.C0, second.C0)).toBe(false);
    for (const [part, group] of Object.entries({ C1: GT, C2: G2, C3: G2, C4: G1 })) {
      expect(rows.some((old, x) => group.equal(old[part], second.rows[x][part]))).toBe(false);
    }
    const shares = recombination(context.tree, (_, x) => x > 0).map(({ row, c }) => ({
      row: second.rows[row],
      key: keyOf(ANA, "abc"[row]),
      c,
    }));
    expect(GT.equal(GT.product([second.C0, GT.invert(decrypt(ANA, shares))]), message)).toBe(true);
  });
});

describe("keys", () => {
  const accept = (key) => acceptKeys(hospital.key, ANA, [hospital.label("a")], [key])[0];

  test("each has its own t", () => {
    expect(hospital.issue(ANA, "a").subarray(48)).not.toEqual(hospital.issue(ANA, "a").subarray(48));
  });

  test("an accepted key is re-randomised, and is still a right key", () => {
    const issued = hospital.issue(ANA, "a");
    const kept = accept(issued);
    expect(kept.subarray(0, 48)).not.toEqual(issued.subarray(0, 48));
    expect(kept.subarray(48)).not.toEqual(issued.subarray(48));
    expect(accept(kept)).toHaveLength(144);
  });

  test.each([
    ["another person's", () => hospital.issue(BO, "a")],
    ["another attribute's", () => hospital.issue(ANA, "b")],
    ["another epoch's", () => hospital.issue(ANA, "a", 1)],
    ["another authority's", () => university.issue(ANA, "a")],
    ["a malformed", () => new Uint8Array(144).fill(0x80)],
  ])("%s key is refused on receipt", (_, key) => {
    expect(() => accept(key())).toThrow(expect.objectContaining({ code: "bad-key" }));
  });

  test.each([
    ["E is the identity", () => ({ E: GT.encode(GT.identity) })],
    ["Y is the identity", () => ({ Y: G2.encode(G2.identity) })],
    ["E is outside the subgroup", () => ({ E: hospital.key.E.with(47, hospital.key.E[47] ^ 1) })],
    ["Y is outside the subgroup", () => ({ Y: new Uint8Array(96).with(0, 0x80).with(95, 2) })],
  ])("a public key is refused if %s", (_, change) => {
    expect(() => checkPublicKey({ ...hospital.key, ...change() })).toThrow(
      expect.objectContaining({ code: "bad-key" }),
    );
  });
});
