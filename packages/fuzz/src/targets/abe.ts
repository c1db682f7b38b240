import {
  ATTRIBUTE_KEY_SIZE,
  acceptKeys,
  checkPublicKey,
  issueKeys,
  keyIdOf,
  openCapsule,
  sealCapsule,
} from "@polyseal/abe";
import { contextOf } from "@polyseal/envelope";
import { MEMBER_TOKEN, resolve } from "@polyseal/policy";
import { type Bytes, concat, equalBytes } from "@polyseal/primitives";
import { accessFor } from "@polyseal/protocol";
import { bytesTarget, insist, type Target } from "../target.ts";
import { ANA, CATALOGUES, type Cast } from "./cast.ts";

const E_SIZE = 576;

export function abeTargets({ descriptors, holder, publicKey, masterSecret }: Cast): Target[] {
  const policy = resolve("2 of (doctor@h.example, nurse@h.example, member@h.example)", CATALOGUES);
  const context = contextOf(accessFor(policy, descriptors));
  const { capsule } = sealCapsule(context);
  const labels = [MEMBER_TOKEN, "flag\ndoctor"].map((token) => ({ keyId: keyIdOf(publicKey), token, epoch: 0 }));
  const keys = concat(issueKeys(masterSecret, ANA, labels));
  const split = (all: Bytes): Bytes[] =>
    [all.subarray(0, ATTRIBUTE_KEY_SIZE), all.subarray(ATTRIBUTE_KEY_SIZE)].filter(({ length }) => length > 0);
  return [
    bytesTarget({
      name: "capsule",
      seeds: [capsule],
      run(input) {
        openCapsule(context, input, holder);
        insist(equalBytes(input, capsule), "a changed capsule does not open");
      },
    }),
    bytesTarget({
      name: "public-key",
      seeds: [concat([publicKey.E, publicKey.Y])],
      run: (input) => checkPublicKey({ ...publicKey, E: input.subarray(0, E_SIZE), Y: input.subarray(E_SIZE) }),
    }),
    bytesTarget({
      name: "attribute-keys",
      seeds: [keys],
      extremes: () => [keys.slice(0, ATTRIBUTE_KEY_SIZE)],
      run: (input) => acceptKeys(publicKey, ANA, labels, split(input)),
    }),
  ];
}
