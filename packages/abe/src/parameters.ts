// GlobalSetup (Rouselakis and Waters 2015, section 4.1): the generators, and the random oracles H and F.

import { type Bytes, Cache, domainTag, frame, toHex, utf8 } from "@polyseal/primitives";
import { FixedBase, G1, G2, GT, hashToG1, type Scalar } from "@polyseal/wasm";

/** The paper's attribute u: a token at one epoch, under one public key of one authority. */
export interface Label {
  keyId: Bytes;
  token: string;
  epoch: number;
}

const suiteTag = (purpose: string): Bytes => utf8(`${domainTag(purpose)}/BLS12381G1_XMD:SHA-256_SSWU_RO_`);
const ID_TAG = suiteTag("H");
const LABEL_TAG = suiteTag("F");

const labelPoints = new Cache<G1>(8192);
// At this size a table takes 72 KiB, so all of them together take 18 MiB.
const LABEL_TABLE_ENTRIES = 512;
const labelTables = new Cache<FixedBase<G1>>(256);

export function H(id: string): G1 {
  return hashToG1(utf8(id), ID_TAG);
}

const nameOf = ({ keyId, token, epoch }: Label): string => `${toHex(keyId)} ${epoch} ${token}`;

export function F(u: Label): G1 {
  return labelPoints.obtain(nameOf(u), () => hashToG1(frame(u.keyId, u.token, u.epoch), LABEL_TAG));
}

/** F(u)^t. A label that keeps coming back earns a table: at its authority, or on a device that opens many files. */
export function powerOfF(u: Label, t: Scalar): G1 {
  const base = labelTables.obtain(nameOf(u), () => new FixedBase(G1, F(u), LABEL_TABLE_ENTRIES));
  base.expect(1);
  return base.power(t);
}

let fixed: { g2: FixedBase<G2>; gT: FixedBase<GT> } | undefined;

/** g2, and gT = e(g1, g2). Their tables serve every authority. */
export function generators(): { g2: FixedBase<G2>; gT: FixedBase<GT> } {
  fixed ??= { g2: new FixedBase(G2, G2.generator), gT: new FixedBase(GT, GT.generator) };
  return fixed;
}
