import {
  Capsules,
  type Context,
  generateMasterSecret,
  issueKeys,
  type KeyHolder,
  labelsOf,
  openCapsule,
  publicKeyOf,
  sealCapsule,
} from "@polyseal/abe";
import { type Bytes, equalBytes, present, randomBytes } from "@polyseal/primitives";

const ID = "ana@hospital.example";

/** `k of` asks for half of its rows. */
export type Gate = "and" | "or" | "k of";

/** From bytes to bytes, with no capsule cached. The reader holds a key for every row. */
export interface Workload {
  issue(): unknown;
  seal(): unknown;
  open(): void;
  /** The same, shared with any workers. */
  sealSpread(): Promise<unknown>;
  openSpread(): Promise<void>;
}

/** Makes two authorities, and gives policies whose rows alternate between them. */
export function workloads(): (gate: Gate, rows: number) => Workload {
  const secrets = [generateMasterSecret(), generateMasterSecret()];
  const keys = secrets.map((secret) => publicKeyOf(secret, randomBytes(32)));
  return (gate, rows) => {
    const children = Array.from({ length: rows }, (_, x) => ({ key: x % 2, token: `attribute-${x}`, epoch: 0 }));
    const tree: Context["tree"] =
      gate === "k of" ? { kind: "threshold", k: Math.ceil(rows / 2), children } : { kind: gate, children };
    const context = rows === 1 ? { tree: present(children[0]), keys: keys.slice(0, 1) } : { tree, keys };
    const wanted = context.keys.map((_, key) => labelsOf(context).filter((_, x) => x % 2 === key));
    const issue = (): Bytes[][] => wanted.map((labels, key) => issueKeys(present(secrets[key]), ID, labels));
    const issued = issue().flat();
    const held = new Map(wanted.flat().map(({ token }, i) => [token, issued[i]]));
    const holder: KeyHolder = { id: ID, keyFor: ({ token }) => held.get(token) };
    const { capsule, secret } = sealCapsule(context);
    const confirm = (opened: Bytes | undefined): void => {
      if (!opened || !equalBytes(opened, secret)) throw new Error("The capsule did not open.");
    };
    return {
      issue,
      seal: () => sealCapsule(context),
      open: () => confirm(openCapsule(context, capsule, holder)),
      sealSpread: () => new Capsules().seal(context),
      openSpread: () => new Capsules().open(context, capsule, holder).then(confirm),
    };
  };
}
