// GlobalSetup (Rouselakis and Waters 2015, section 4.1): the generators, and the random oracles H and F.

import { type Bytes, Cache, domainTag, frame, toHex, utf8 } from "@polyseal/primitives";
import { FixedBase, type G1, G2, GT, hashToG1 } from "@polyseal/wasm";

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

export function H(id: string): G1 {
  return hashToG1(utf8(id), ID_TAG);
}

export function F({ keyId, token, epoch }: Label): G1 {
  return labelPoints.obtain(`${toHex(keyId)} ${epoch} ${token}`, () => hashToG1(frame(keyId, token, epoch), LABEL_TAG));
}

let fixed: { g2: FixedBase<G2>; gT: FixedBase<GT> } | undefined;

/** g2, and gT = e(g1, g2). Their tables serve every authority. */
export function generators(): { g2: FixedBase<G2>; gT: FixedBase<GT> } {
  fixed ??= { g2: new FixedBase(G2, G2.generator), gT: new FixedBase(GT, GT.generator) };
  return fixed;
}
