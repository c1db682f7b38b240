// One authority and one device. Their keys are fixed, so that a saved input means the same in a later run.

import { issueKeys, type KeyHolder, keyIdOf, type Label, loadCurve, type PublicKey, publicKeyOf } from "@polyseal/abe";
import { type Catalogue, type Catalogues, MEMBER_TOKEN } from "@polyseal/policy";
import {
  type Bytes,
  concat,
  equalBytes,
  hash,
  importKeyPair,
  parseGlobalId,
  type ReceivingKey,
  type SigningKey,
} from "@polyseal/primitives";
import { type Certificate, type Descriptor, type Descriptors, fingerprintOf, tokenHash } from "@polyseal/protocol";

export const ANA = parseGlobalId("ana@h.example");
export const TIME = 1_800_000_000_000;
export const fixedBytes = (name: string): Bytes => hash("fuzz", name);

export const CATALOGUE: Catalogue = [
  { kind: "flag", name: "doctor", description: "" },
  { kind: "flag", name: "nurse", description: "" },
  { kind: "flag", name: "łódź office", description: "" },
  { kind: "choice", name: "department", description: "", values: ["cardiology", "oncology", "a & e"] },
  { kind: "level", name: "clearance", description: "", values: ["low", "middle", "high"] },
  { kind: "integer", name: "years", description: "", min: -3, max: 40 },
  { kind: "integer", name: "wide", description: "", min: -1e15, max: 1e15 },
  { kind: "date", name: "trained", description: "" },
];
export const CATALOGUES: Catalogues = new Map(["h.example", "u.example", "h"].map((name) => [name, CATALOGUE]));

export interface Cast {
  authorityKey: SigningKey;
  masterSecret: Bytes;
  publicKey: PublicKey;
  descriptor: Descriptor;
  descriptors: Descriptors;
  deviceKey: SigningKey;
  personalKey: ReceivingKey;
  certificate: Certificate;
  /** A member and a doctor. */
  holder: KeyHolder;
}

export async function assembleCast(): Promise<Cast> {
  await loadCurve();
  const authorityKey = await importKeyPair("Ed25519", fixedBytes("authority"));
  const deviceKey = await importKeyPair("Ed25519", fixedBytes("device"));
  const personalKey = await importKeyPair("X25519", fixedBytes("personal"));
  const masterSecret = concat([fixedBytes("alpha"), fixedBytes("y")]);
  const publicKey = publicKeyOf(masterSecret, authorityKey.publicBytes);
  const descriptor: Descriptor = {
    name: "h.example",
    url: "https://h.example",
    signingKey: authorityKey.publicBytes,
    keys: [{ E: publicKey.E, Y: publicKey.Y }],
    catalogue: [...CATALOGUE],
    floor: 0,
    epochs: { [tokenHash("flag\nnurse")]: TIME },
    voided: { all: 0, people: { ["1".repeat(40)]: TIME } },
    removedDevices: ["2".repeat(40)],
    partners: [{ name: "u.example", url: "https://u.example", fingerprint: fingerprintOf(fixedBytes("partner")) }],
    storage: "https://files.h.example",
    serial: TIME,
    expires: TIME,
  };
  const keyId = keyIdOf(publicKey);
  const labels = [MEMBER_TOKEN, "flag\ndoctor"].map((token): Label => ({ keyId, token, epoch: 0 }));
  const keys = issueKeys(masterSecret, ANA, labels);
  return {
    authorityKey,
    masterSecret,
    publicKey,
    descriptor,
    descriptors: new Map([[descriptor.name, descriptor]]),
    deviceKey,
    personalKey,
    certificate: {
      authority: descriptor.name,
      id: ANA,
      signingKey: deviceKey.publicBytes,
      receivingKey: personalKey.publicBytes,
      issued: TIME,
    },
    holder: {
      id: ANA,
      keyFor: (label) =>
        label.epoch === 0 && equalBytes(label.keyId, keyId)
          ? keys[labels.findIndex(({ token }) => token === label.token)]
          : undefined,
    },
  };
}
