// Sharing a number over a compiled policy, and the constants that put it together again.
import { Fr } from "./groups.ts";

/** Each row's part of `secret`, from the left. `draw` gives the stream's next coin. */
export function share(node, secret, draw) {
  if (!node.children) return [secret];
  const count = { or: 0, and: node.children.length - 1, threshold: node.k - 1 }[node.kind];
  const coins = Array.from({ length: count }, draw);
  function part(i) {
    if (node.kind === "or") return secret;
    if (node.kind === "and") return coins[i - 1] ?? coins.reduce((rest, coin) => rest - coin, secret);
    return coins.reduce((sum, coin, power) => sum + coin * BigInt(i) ** BigInt(power + 1), secret);
  }
  return node.children.flatMap((child, at) => share(child, Fr.create(part(at + 1)), draw));
}

const lagrange = (i, chosen) =>
  chosen.filter((j) => j !== i).reduce((product, j) => Fr.mul(product, Fr.div(j, Fr.create(j - i))), 1n);

/** Held rows that satisfy the tree, as `{ row, c }`, or null if there are not enough. */
export function choose(node, isHeld) {
  if (!node.children) return isHeld(node) ? [{ row: node, c: 1n }] : null;
  const needed = { or: 1, and: node.children.length, threshold: node.k }[node.kind];
  const branches = node.children
    .map((child, at) => ({ i: BigInt(at + 1), picks: choose(child, isHeld) }))
    .filter((branch) => branch.picks)
    .slice(0, needed);
  if (branches.length < needed) return null;
  const chosen = branches.map((branch) => branch.i);
  return branches.flatMap(({ i, picks }) => {
    const factor = node.kind === "threshold" ? lagrange(i, chosen) : 1n;
    return picks.map(({ row, c }) => ({ row, c: Fr.mul(c, factor) }));
  });
}
