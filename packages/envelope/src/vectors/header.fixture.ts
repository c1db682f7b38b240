import { concat, fromHex, randomBytes, toHex, uint, utf8 } from "@polyseal/primitives";
import { flip, forge } from "../forge.fixture.ts";
import { bad, descriptors, plan, sender, withFields } from "./cast.fixture.ts";
import { withMetadata } from "./good.fixture.ts";

const overwrite = (at, bytes) => ({
  covered: (start) => concat([start.subarray(0, at), bytes, start.subarray(at + bytes.length)]),
});

/** Replaces the last place where some bytes of the CBOR occur. */
function rewrite(from, to) {
  return {
    body(bytes) {
      const text = toHex(bytes);
      const at = text.lastIndexOf(from);
      if (at < 0 || at % 2) throw new Error(`The header does not hold ${from}.`);
      return fromHex(text.slice(0, at) + to + text.slice(at + from.length));
    },
  };
}

async function addFramingVectors() {
  const file = await forge(plan(), sender);
  await bad("not-a-sealed-file", "start-empty", "no bytes at all", new Uint8Array());
  await bad("not-a-sealed-file", "start-other-format", "a file of another format", utf8("%PDF-1.7\n%%EOF\n"));
  await bad(
    "not-a-sealed-file",
    "start-text-mode",
    "the magic's line ending was converted",
    concat([file.subarray(0, 6), file.subarray(7)]),
  );
  await bad("not-a-sealed-file", "start-magic", "one bit of the magic is wrong", {
    covered: (start) => flip(start, 3),
  });
  for (const version of [0, 2])
    await bad("unsupported-version", `format-${version}`, `format version ${version}`, overwrite(8, uint(version, 2)));
  await bad(
    "bad-header",
    "header-past-limit",
    "the header states one byte more than 2 MiB",
    overwrite(10, uint(2 * 2 ** 20 - 45, 4)),
  );
  await bad("bad-header", "header-4-gib", "the header states 4 GiB", overwrite(10, uint(2 ** 32 - 1, 4)));
  await bad(
    "bad-length",
    "header-past-end",
    "the header states more than the file has",
    overwrite(10, uint(2 ** 20, 4)),
  );

  const version = `67${toHex(utf8("version"))}`;
  const encodings = {
    "trailing-byte": { body: (bytes) => concat([bytes, Uint8Array.of(0)]) },
    "cut-short": { body: (bytes) => bytes.subarray(0, -1) },
    "long-integer": rewrite(`${version}01`, `${version}1801`),
    float: rewrite(`${version}01`, `${version}f93c00`),
    tag: rewrite(`${version}01`, `${version}c101`),
    "undefined-for-null": rewrite(`${toHex(utf8("parent"))}f6`, `${toHex(utf8("parent"))}f7`),
    "invalid-utf8": rewrite(toHex(utf8("nurse")), "6e7572ff65"),
    "indefinite-map": { body: (bytes) => concat([Uint8Array.of(0xbf), bytes.subarray(1), Uint8Array.of(0xff)]) },
    "repeated-key": {
      body: (bytes) => rewrite(`${version}01`, `${version}01${version}01`).body(bytes.with(0, bytes[0] + 1)),
    },
    "keys-out-of-order": {
      body: (bytes) => concat([rewrite(`${version}01`, "").body(bytes), fromHex(`${version}01`)]),
    },
    "deep-nesting": { body: () => new Uint8Array(100_001).fill(0x81, 0, -1) },
    "huge-length": { body: () => fromHex("5b0000010000000000") },
  };
  for (const [name, hooks] of Object.entries(encodings))
    await bad("bad-header", `cbor-${name}`, `the fields' CBOR: ${name.replaceAll("-", " ")}`, hooks);
}

async function addFieldVectors() {
  const filler = { kind: "filler", body: new Uint8Array() };
  const fields = {
    "unknown-key": () => ({ extra: 1 }),
    "version-zero": () => ({ version: 0 }),
    "revision-negative": () => ({ revision: -1 }),
    "nonce-short": () => ({ nonce: randomBytes(15) }),
    "parent-not-an-id": () => ({ parent: "../x" }),
    "owner-upper-case": () => ({ owner: { id: "Sam@h.example", home: "h.example" } }),
    "serials-repeated": ({ firstSealed }) => ({
      firstSealed: { ...firstSealed, serials: [...firstSealed.serials, ...firstSealed.serials] },
    }),
    "policy-without-stanza": ({ stanzas }) => ({ stanzas: stanzas.slice(1) }),
    "stanza-without-policy": () => ({ access: null }),
    "two-policy-stanzas": ({ stanzas }) => ({ stanzas: [stanzas[0], ...stanzas] }),
    "seventeen-stanzas": ({ stanzas }) => ({ stanzas: [...stanzas, ...Array(15).fill(filler)] }),
    "stanza-kind-upper-case": ({ stanzas }) => ({ stanzas: [...stanzas, { ...filler, kind: "Filler" }] }),
    "epoch-missing": ({ access }) => ({ access: { ...access, epochs: [0] } }),
    "authority-missing": ({ access }) => ({ access: { ...access, authorities: [] } }),
    "authority-spare": ({ access }) => {
      const { name, signingKey, keys } = descriptors[1];
      return { access: { ...access, authorities: [...access.authorities, { name, signingKey, ...keys[0] }] } };
    },
  };
  for (const [name, change] of Object.entries(fields))
    await bad("bad-header", `field-${name}`, `the fields: ${name.replaceAll("-", " ")}`, withFields(change));
  await bad("bad-header", "field-missing-key", "the fields: no parent", { fields: ({ parent: _, ...rest }) => rest });
  await bad(
    "bad-header",
    "field-no-stanzas",
    "the fields: no stanzas",
    withFields(() => ({ stanzas: [] })),
    { using: plan({}, null) },
  );

  const flag = (name) => ({ kind: "flag", authority: "h.example", name });
  const pair = [flag("doctor"), flag("nurse")];
  const policies = {
    "unknown-kind": [{ kind: "or", children: [pair[0], { ...pair[1], kind: "not" }] }, 2],
    "name-not-folded": [{ kind: "or", children: [pair[0], flag("Nurse")] }, 2],
    "name-invisible": [{ kind: "or", children: [pair[0], flag("nur\u200bse")] }, 2],
    "gate-of-one": [{ kind: "or", children: [pair[0]] }, 1],
    "zero-of-two": [{ kind: "threshold", k: 0, children: pair }, 2],
    "three-of-two": [{ kind: "threshold", k: 3, children: pair }, 2],
    "child-twice": [{ kind: "threshold", k: 2, children: [pair[0], pair[0]] }, 2],
    "comparison-never-met": [
      { kind: "or", children: [pair[0], { ...flag("years"), kind: "integer", op: ">", value: 9, min: 0, max: 9 }] },
      1,
    ],
    "33-deep": [
      Array.from({ length: 33 }).reduce((child) => ({ kind: "threshold", k: 1, children: [child] }), pair[0]),
      1,
    ],
    "1025-rows": [{ kind: "or", children: [{ kind: "or", children: Array(1024).fill(pair[1]) }, pair[0]] }, 1025],
  };
  for (const [name, [policy, rows]] of Object.entries(policies)) {
    await bad(
      "bad-header",
      `policy-bad-${name}`,
      `the policy: ${name.replaceAll("-", " ")}`,
      withFields(({ access }) => ({ access: { ...access, policy, epochs: Array(rows).fill(0) } })),
    );
  }
}

async function addMetadataVectors() {
  const using = plan();
  const { metadata } = using;
  const faults = {
    "bit-flipped": withFields((fields) => ({ metadata: flip(fields.metadata, 5) })),
    "padding-not-zero": withMetadata(using, metadata, (padded) => padded.with(-1, 1)),
    "padding-too-long": withMetadata(using, metadata, (padded) => concat([padded, new Uint8Array(128)])),
    "name-empty": withMetadata(using, { ...metadata, name: "" }),
    "name-too-long": withMetadata(using, { ...metadata, name: `${"é".repeat(512)}x` }),
    "type-with-line-break": withMetadata(using, { ...metadata, type: "text/plain\r\nX: y" }),
  };
  for (const [name, hooks] of Object.entries(faults))
    await bad("bad-metadata", `metadata-${name}`, `the metadata: ${name.replaceAll("-", " ")}`, hooks, { using });
}

export async function addHeaderVectors() {
  await addFramingVectors();
  await addFieldVectors();
  await addMetadataVectors();
}
