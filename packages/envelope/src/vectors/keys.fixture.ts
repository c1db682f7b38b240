// Faults in the capsule, the stanzas, the authorities' keys and the sender's standing.

import { bls12_381 as curve } from "@noble/curves/bls12-381.js";
import { Capsules } from "@polyseal/abe";
import { concat, encode, fromHex, randomBytes, Statement, sealTo } from "@polyseal/primitives";
import { certificateStatement, encodeHeader } from "@polyseal/protocol";
import * as z from "zod";
import { draft, flip, writer } from "../forge.fixture.ts";
import { headerMac } from "../lock.ts";
import { wrapToPolicy } from "../stanzas.ts";
import { bad, h, impostor, other, plan, SENDER, self, sender, u, withFields, withStanza } from "./cast.fixture.ts";

const { Fp } = curve.fields;
const be48 = (value) => fromHex(value.toString(16).padStart(96, "0"));
const numberOf = (bytes) => bytes.reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
const splice = (bytes, at, part) => concat([bytes.subarray(0, at), part, bytes.subarray(at + part.length)]);

/** The least x > 0 that is, or is not, on the curve. The subgroup is so small a part of the curve that it misses. */
function smallPoint(size, onCurve) {
  for (let x = 1n; ; x++) {
    // In G2, y² is x³ + 4 + 4u, which is a square exactly when its norm is.
    const y2 = Fp.create(size === 48 ? x ** 3n + 4n : (x ** 3n + 4n) ** 2n + 16n);
    if ((Fp.pow(y2, (Fp.ORDER - 1n) / 2n) === 1n) === onCurve)
      return new Uint8Array(size).with(0, 0x80).with(-1, Number(x));
  }
}

const GT_ONE = new Uint8Array(576).with(95, 1);
const infinity = (size) => new Uint8Array(size).with(0, 0xc0);
/** Adds p to the last 48 bytes, which carry no flags. */
const plusP = (bytes) => splice(bytes, bytes.length - 48, be48(numberOf(bytes.subarray(-48)) + Fp.ORDER));

const pointFaults = (size) => ({
  "off-the-curve": () => smallPoint(size, false),
  "outside-the-subgroup": () => smallPoint(size, true),
  identity: () => infinity(size),
  negated: (bytes) => bytes.with(0, bytes[0] ^ 0x20),
  // In G1 the flags leave no room to add p to most values, so the flag for compression is cleared.
  "second-encoding": size === 96 ? plusP : (bytes) => bytes.with(0, bytes[0] & 0x7f),
});

const ELEMENTS = {
  c1: [
    0,
    576,
    {
      "outside-the-subgroup": (bytes) => flip(bytes, 47),
      identity: () => GT_ONE,
      zero: () => new Uint8Array(576),
      "second-encoding": plusP,
    },
  ],
  c2: [576, 96, pointFaults(96)],
  c3: [672, 96, pointFaults(96)],
  c4: [768, 48, pointFaults(48)],
};

async function addCapsuleVectors() {
  const capsule = (name, about, change, options) =>
    bad("bad-capsule", `capsule-${name}`, about, withStanza("policy", change), options);
  for (const [element, [offset, size, faults]] of Object.entries(ELEMENTS)) {
    const inRow = (row, change) => (body) =>
      splice(body, 32 + row * 816 + offset, change(body.slice(32 + row * 816 + offset).slice(0, size)));
    for (const [fault, change] of Object.entries(faults)) {
      await capsule(
        `${element}-${fault}`,
        `${element.toUpperCase()} of the row in use: ${fault.replaceAll("-", " ")}`,
        inRow(0, change),
      );
    }
    await capsule(
      `unused-${element}`,
      `${element.toUpperCase()} of the row that the reader does not use is the identity`,
      inRow(1, faults.identity),
    );
  }
  await capsule("seed", "one bit of the masked seed is wrong", (body) => flip(body, 0));
  await capsule(
    "rows-swapped",
    "two rows for one attribute have changed places",
    (body) => concat([body.subarray(0, 32), body.subarray(848, 1664), body.subarray(32, 848), body.subarray(1664)]),
    {
      using: plan({}, "doctor@h.example or doctor@h.example"),
    },
  );
  await capsule("row-missing", "the capsule lacks its last row", (body) =>
    concat([body.subarray(0, 848), body.subarray(-48)]),
  );
  await capsule("byte-added", "the capsule has a byte too many", (body) =>
    concat([body.subarray(0, -48), Uint8Array.of(0), body.subarray(-48)]),
  );
  await capsule("empty", "the policy stanza has an empty body", () => new Uint8Array());
  const access = (change) => withFields((fields) => ({ access: { ...fields.access, ...change } }));
  await bad(
    "bad-capsule",
    "capsule-other-policy",
    "the header shows another policy than the one sealed",
    access({ policy: plan({}, "doctor@h.example or auditor@h.example").access.policy }),
  );
  await bad(
    "bad-capsule",
    "capsule-other-epoch",
    "the header shows another epoch than the one sealed, for the unused row",
    access({ epochs: [0, 1] }),
  );
}

async function addAuthorityVectors() {
  const sealedTo = (descriptor) => ({ using: draft("doctor@h.example", [descriptor]) });
  await bad(
    "wrong-authority-key",
    "authority-same-name",
    "sealed to another authority of the same name",
    {},
    sealedTo(impostor.descriptor),
  );
  await bad(
    "wrong-authority-key",
    "authority-other-public-key",
    "the right signing key, with a public key that the authority never had",
    {},
    sealedTo({ ...h.descriptor, keys: u.descriptor.keys }),
  );
  await bad(
    "wrong-authority-key",
    "authority-other-signing-key",
    "the right public key, under another signing key",
    {},
    sealedTo({ ...h.descriptor, signingKey: u.descriptor.signingKey }),
  );
  const invalid = {
    "e-identity": () => ({ E: GT_ONE }),
    "e-outside-the-subgroup": ({ E }) => ({ E: flip(E, 47) }),
    "y-identity": () => ({ Y: infinity(96) }),
    "y-outside-the-subgroup": () => ({ Y: smallPoint(96, true) }),
  };
  for (const [name, change] of Object.entries(invalid)) {
    const hooks = withFields(({ access }) => ({
      access: {
        ...access,
        authorities: access.authorities.with(1, { ...access.authorities[1], ...change(access.authorities[1]) }),
      },
    }));
    await bad(
      "wrong-authority-key",
      `authority-${name}`,
      `the key of an authority that the reader does not trust: ${name.replaceAll("-", " ")}`,
      hooks,
      {
        using: plan({}, "doctor@h.example or auditor@x.example"),
      },
    );
  }
}

async function addStanzaVectors() {
  const using = plan();
  const rewrapped = (fileKey, salt) =>
    withStanza(
      "policy",
      async (_, fields) => (await wrapToPolicy(fileKey, salt ?? fields.salt, using.access, new Capsules())).body,
    );
  const own = { using: plan({}, null), from: self };
  const toOwner = (key) =>
    withStanza("owner", async (body, { salt }) =>
      concat([body.subarray(0, 16), await sealTo(self.personalKey, key, ["stanza/owner", salt])]),
    );

  await bad(
    "bad-stanza",
    "stanza-policy-bit",
    "one bit of the wrapped file key is wrong",
    withStanza("policy", (body) => flip(body, -20)),
  );
  await bad(
    "bad-stanza",
    "stanza-policy-other-salt",
    "the stanza was made for another header",
    rewrapped(using.fileKey, randomBytes(32)),
    { using },
  );
  await bad(
    "bad-stanza",
    "stanza-owner-bit",
    "one bit of the owner's stanza is wrong",
    withStanza("owner", (body) => flip(body, -1)),
    own,
  );
  await bad(
    "bad-stanza",
    "stanza-owner-low-order",
    "the owner's stanza has an X25519 key of zero",
    withStanza("owner", (body) => splice(body, 16, new Uint8Array(32))),
    own,
  );
  await bad("bad-stanza", "stanza-owner-short-key", "the owner's stanza wraps 16 bytes", toOwner(randomBytes(16)), own);
  await bad("bad-header-mac", "mac-bit", "one bit of the MAC is wrong", { mac: (mac) => flip(mac, 0) });
  await bad(
    "bad-header-mac",
    "mac-policy-other-key",
    "the policy stanza wraps another file key",
    rewrapped(randomBytes(32)),
    { using },
  );
  await bad(
    "bad-header-mac",
    "mac-owner-other-key",
    "the owner's stanza wraps another file key",
    toOwner(randomBytes(32)),
    own,
  );

  // Someone who cannot open the file puts their own key and certificate on it. They can sign, and cannot make the MAC.
  const honest = { key: sender.signingKey.publicBytes, certificate: sender.certificate };
  const firstMac = (_, fields) => headerMac(using.fileKey, fields.salt, encodeHeader({ ...fields, sender: honest }));
  await bad(
    "bad-header-mac",
    "mac-signed-anew",
    "signed anew by someone who cannot open it, with the first sender's MAC",
    { mac: firstMac },
    { using, from: other },
  );
}

async function addSenderVectors() {
  const content = certificateStatement.readUnverified(sender.certificate);
  const as = (type, version) => new Statement(type, version, z.unknown()).sign(content, h.signing);
  const certificates = {
    "of-another-device": other.certificate,
    "self-signed": await certificateStatement.sign(content, sender.signingKey),
    "from-an-impostor": await impostor.certify(SENDER, sender.signingKey),
    "with-a-changed-id": encode([
      "certificate",
      1,
      encode({ ...content, id: "boss@h.example" }),
      sender.certificate.slice(-64),
    ]),
    "of-another-type": await as("credential", 1),
    "of-another-version": await as("certificate", 2),
    "that-is-noise": new Uint8Array(40).fill(0xff),
  };
  for (const [name, certificate] of Object.entries(certificates)) {
    await bad(
      "forged-sender",
      `certificate-${name}`,
      `a certificate ${name.replaceAll("-", " ")}`,
      {},
      { from: { ...sender, certificate } },
    );
  }
  const using = plan({ owner: { id: SENDER, home: h.name } });
  await bad(
    "forged-sender",
    "owner-other-person",
    "signed by someone other than its owner",
    {},
    { using, from: other },
  );
  await bad(
    "forged-sender",
    "owner-other-home",
    "signed under the owner's ID, from another home authority",
    {},
    { using, from: await writer(SENDER, u) },
  );
}

export async function addKeyVectors() {
  await addCapsuleVectors();
  await addAuthorityVectors();
  await addStanzaVectors();
  await addSenderVectors();
}
