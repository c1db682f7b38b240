import { leaves } from "@polyseal/primitives";
import { loadCurve, ORDER, scalar } from "@polyseal/wasm";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { allows, and, of, or, randomTrees, row, TOKENS } from "./authorities.fixture.ts";
import { recombination, share } from "./sharing.ts";

beforeAll(loadCurve);

/** Sharing is linear, so its matrix can be read off by sharing each unit vector of (secret, coins). */
function matrixOf(tree) {
  let columns = 1;
  share(tree, 0n, () => BigInt(columns++));
  const column = (j) => {
    let drawn = 0;
    return share(tree, j === 0 ? 1n : 0n, () => (++drawn === j ? 1n : 0n));
  };
  const all = Array.from({ length: columns }, (_, j) => column(j));
  return { columns, rows: leaves(tree).map((_, x) => all.map((shares) => shares[x])) };
}

/** Gaussian elimination without division. */
function rank(matrix) {
  const [first, ...rest] = matrix.filter((line) => line.some((entry) => entry % ORDER !== 0n));
  if (!first) return 0;
  const pivot = first.findIndex((entry) => entry % ORDER !== 0n);
  return 1 + rank(rest.map((line) => line.map((entry, j) => (entry * first[pivot] - first[j] * line[pivot]) % ORDER)));
}

test("by rank, a set's shares determine the secret exactly when the set qualifies", () => {
  const holds = (tree, tokens) => {
    const { columns, rows } = matrixOf(tree);
    const held = rows.filter((_, x) => tokens.includes(leaves(tree)[x].token));
    const secret = Array.from({ length: columns }, (_, j) => (j === 0 ? 1n : 0n));
    expect(rank([...held, secret]) === rank(held)).toBe(allows(tree, tokens));
  };
  fc.assert(fc.property(randomTrees, fc.subarray(TOKENS), holds), { seed: 11, numRuns: 400 });
});

test("a qualified set's shares recombine to the secret", () => {
  const holds = (tree, tokens, secret) => {
    const shares = share(tree, secret, scalar.random);
    const weights = recombination(tree, ({ token }) => tokens.includes(token));
    const sum = weights && scalar.reduce(weights.reduce((total, { row, c }) => total + c * shares[row], 0n));
    expect(sum).toBe(allows(tree, tokens) ? secret : undefined);
  };
  fc.assert(fc.property(randomTrees, fc.subarray(TOKENS), fc.bigInt(0n, ORDER - 1n), holds), {
    seed: 12,
    numRuns: 400,
  });
});

test("the cheapest rows are picked", () => {
  const tree = or(and(row("a"), row("b"), row("c")), of(2, and(row("a"), row("b")), row("c"), row("d")));
  expect(recombination(tree, () => true).map((weight) => weight.row)).toEqual([5, 6]);
});
