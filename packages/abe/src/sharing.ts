import { isGate, present, quorum, type Tree } from "@polyseal/primitives";
import { ORDER, type Scalar, scalar } from "@polyseal/wasm";

/** Gives a fresh uniform scalar at each call. */
export type Coins = () => Scalar;

/**
 * Shares a secret over the tree, and gives each leaf's share, left to right. This is the paper's LSSS (section 2.2)
 * without its matrix: copied at `or`, split additively at `and`, and Shamir at points 1..n at a threshold.
 * A gate draws its coins before any of its children do.
 */
export function share<Leaf extends object>(node: Tree<Leaf>, secret: Scalar, coins: Coins): Scalar[] {
  if (!isGate(node)) return [secret];
  const drawn = Array.from({ length: quorum(node) - 1 }, coins);
  const parts =
    node.kind === "and"
      ? [...drawn, scalar.reduce(drawn.reduce((rest, part) => rest - part, secret))]
      : node.children.map((_, i) => polynomial(secret, drawn, BigInt(i + 1)));
  return node.children.flatMap((child, i) => share(child, present(parts[i]), coins));
}

/** Points are small, so a product of them grows slowly, and reducing at every step would be most of the work. */
const nowAndThen = (value: bigint, step: number): bigint => (step % 16 === 0 ? value % ORDER : value);

/** constant + c1·x + c2·x² + …. With no coefficients, as at `or`, it is a copy. */
function polynomial(constant: Scalar, coefficients: Scalar[], x: Scalar): Scalar {
  return (constant + coefficients.reduceRight((sum, c, i) => nowAndThen((sum + c) * x, i), 0n)) % ORDER;
}

/** Row x, and the constant c_x by which its share counts towards the secret. */
export interface Weight {
  row: number;
  c: Scalar;
}

/** The fewest usable rows that determine the secret, or undefined if the usable rows do not. */
export function recombination<Leaf extends object>(
  tree: Tree<Leaf>,
  isUsable: (leaf: Leaf, row: number) => boolean,
): Weight[] | undefined {
  let nextRow = 0;
  const visit = (node: Tree<Leaf>): Weight[] | undefined => {
    if (!isGate(node)) {
      const row = nextRow++;
      return isUsable(node, row) ? [{ row, c: 1n }] : undefined;
    }
    const chosen = node.children
      .flatMap((child, i) => {
        const weights = visit(child);
        return weights ? [{ x: BigInt(i + 1), weights }] : [];
      })
      .sort((a, b) => a.weights.length - b.weights.length)
      .slice(0, quorum(node));
    if (chosen.length < quorum(node)) return undefined;
    const points = chosen.map(({ x }) => x);
    return chosen.flatMap(({ x, weights }) => {
      const factor = node.kind === "threshold" ? lagrangeAtZero(x, points) : 1n;
      return weights.map(({ row, c }) => ({ row, c: (c * factor) % ORDER }));
    });
  };
  return visit(tree);
}

function lagrangeAtZero(x: Scalar, points: Scalar[]): Scalar {
  let [numerator, denominator] = [1n, 1n];
  points.forEach((other, i) => {
    if (other === x) return;
    numerator = nowAndThen(numerator * other, i);
    denominator = nowAndThen(denominator * (other - x), i);
  });
  return (numerator * scalar.invert(scalar.reduce(denominator))) % ORDER;
}
