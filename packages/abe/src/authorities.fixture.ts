import { randomBytes, toHex } from "@polyseal/primitives";
import fc from "fast-check";
import { generateMasterSecret, issueKeys, keyIdOf, publicKeyOf } from "./index.ts";

export function authority(signingKey = randomBytes(32)) {
  const secret = generateMasterSecret();
  const key = publicKeyOf(secret, signingKey);
  const label = (token, epoch = 0) => ({ keyId: keyIdOf(key), token, epoch });
  return { key, secret, label, issue: (id, token, epoch) => issueKeys(secret, id, [label(token, epoch)])[0] };
}

export const row = (token, key = 0, epoch = 0) => ({ key, token, epoch });
export const and = (...children) => ({ kind: "and", children });
export const or = (...children) => ({ kind: "or", children });
export const of = (k, ...children) => ({ kind: "threshold", k, children });

/** Offers whatever key it is given for a token, right or not. No check of attributes stands before the pairings. */
export const claiming = (id, keysByToken) => ({ id, keyFor: ({ token }) => keysByToken[token] });

export const sameSecret = (a, b) => a !== undefined && toHex(a) === toHex(b);

export const TOKENS = ["a", "b", "c", "d", "e"];
export const authorityOf = (token) => TOKENS.indexOf(token) % 2;

export const randomTrees = fc.letrec((tie) => {
  const children = fc.array(tie("tree"), { minLength: 2, maxLength: 3 });
  const gate = fc.oneof(
    children.map((list) => and(...list)),
    children.map((list) => or(...list)),
    fc.tuple(children, fc.nat()).map(([list, k]) => of(1 + (k % list.length), ...list)),
  );
  return {
    gate,
    tree: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(...TOKENS).map((token) => row(token, authorityOf(token))),
      gate,
    ),
  };
}).gate;

/** The plain meaning of a tree, written apart from the product's evaluator. */
export function allows(node, tokens) {
  if (!node.children) return tokens.includes(node.token);
  const met = node.children.filter((child) => allows(child, tokens)).length;
  return met >= { and: node.children.length, or: 1, threshold: node.k }[node.kind];
}
