import { deriveKey, encode, encryptOnce, randomBytes, uint } from "@polyseal/primitives";
import { CHUNK_SIZE } from "@polyseal/protocol";
import { compressibleContent, draft, writer } from "../forge.fixture.ts";
import { anonymous, bad, good, h, plan, READER, SENDER, self, u, untrusted, withFields } from "./cast.fixture.ts";

/** Encrypts any CBOR as the metadata. `change` sees it padded. */
export function withMetadata(using, value, change = (padded) => padded) {
  return withFields(async ({ salt }) => {
    const encoded = encode(value);
    const padded = new Uint8Array(Math.ceil((encoded.length + 2) / 128) * 128);
    padded.set([...uint(encoded.length, 2), ...encoded]);
    return { metadata: await encryptOnce(deriveKey(using.fileKey, "file/metadata", salt), change(padded)) };
  });
}

export async function addGoodVectors() {
  for (const length of [0, 1, ...[1, 2].flatMap((n) => [-1, 0, 1].map((d) => n * CHUNK_SIZE + d))]) {
    const using = plan();
    await good(`size-${length}`, `${length} bytes of content`, {
      using,
      content: await compressibleContent(using, length),
    });
  }

  const opens = {
    "one-row": "doctor@h.example",
    and: "doctor@h.example and trial-7@u.example",
    "and-of-four": "doctor@h.example and trial-7@u.example and member@u.example and member@h.example",
    "threshold-one": "1 of (nurse@h.example, doctor@h.example)",
    "threshold-three":
      "3 of (doctor@h.example, nurse@h.example, trial-7@u.example, auditor@u.example, member@h.example)",
    "ranges-under-gates": "years@h.example <= 7 and (nurse@h.example or years@h.example > -2)",
    "bound-outside-range": "years@h.example < 1000",
    "32-deep": `${"1 of (".repeat(32)}doctor@h.example${")".repeat(32)}`,
    "or-last": "nurse@h.example or auditor@u.example or doctor@h.example",
    threshold: "2 of (doctor@h.example, nurse@h.example, trial-7@u.example)",
    "threshold-nested":
      "2 of (nurse@h.example, 2 of (auditor@u.example, member@h.example, member@u.example), doctor@h.example and trial-7@u.example)",
    "repeated-attribute": "(doctor@h.example and nurse@h.example) or (doctor@h.example and trial-7@u.example)",
    person: `person@u.example = "${READER}"`,
    choice: "department@h.example = cardiology",
    level: "clearance@h.example >= low",
    "integer-at-least": "years@h.example >= 5",
    "integer-below": "years@h.example < 8",
    "integer-equal": "years@h.example = 7",
    date: "trained@u.example >= 2026-01-01",
    unicode: "Łódź@h.example",
    "untrusted-authority": "auditor@x.example or doctor@h.example",
  };
  for (const [name, text] of Object.entries(opens)) await good(`policy-${name}`, text, { using: plan({}, text) });

  const refuses = {
    half: "doctor@h.example and auditor@u.example",
    threshold: "2 of (doctor@h.example, nurse@h.example, auditor@u.example)",
    "other-authority": "doctor@u.example",
    "other-person": 'person@h.example = "bo@h.example"',
    level: "clearance@h.example >= high",
    integer: "years@h.example > 7",
    unicode: "Aódz@h.example",
  };
  for (const [name, text] of Object.entries(refuses))
    await bad("no-access", `access-${name}`, text, {}, { using: plan({}, text) });
  await bad("no-access", "access-private", "someone else's private file", {}, { using: plan({}, null) });
  await bad(
    "no-access",
    "access-later-epoch",
    "sealed after the reader's keys were revoked",
    {},
    { using: draft("trial-7@u.example", [{ ...u.descriptor, floor: 1_760_000_000_000 }]) },
  );

  await good("retired-key", "sealed to a retired public key", {
    using: draft("doctor@h.example", [{ ...h.descriptor, keys: h.descriptor.keys.slice(1) }]),
  });
  await good("owner-private", "the reader's own private file", { using: plan({}, null), from: self, by: READER });
  await good("owner-unqualified", "the reader's own file, under a policy that the reader does not meet", {
    using: plan({}, "nurse@h.example"),
    from: self,
    by: READER,
  });
  await good("stored", "a file as storage keeps it, with an owner and a parent, in its third version", {
    using: plan({ owner: { id: SENDER, home: h.name }, parent: "ab".repeat(20), version: 3, revision: 2 }),
  });
  await good("sender-no-certificate", "the sender is unverified", { from: anonymous, by: null });
  await good("sender-untrusted", "the sender's authority is not trusted, so the sender is unverified", {
    from: await writer("x@x.example", untrusted),
    by: null,
  });
  await good("stanza-unknown", "a stanza of an unknown kind comes first", {
    hooks: withFields(({ stanzas }) => ({ stanzas: [{ kind: "later-kind", body: randomBytes(40) }, ...stanzas] })),
  });
  const named = (name) => ({ using: plan({ metadata: { name, type: "", modified: -1 } }) });
  await good("name-hostile", "a name is any text", named("../../\u202e<img onerror=x>\u001b[2J\\CON"));
  await good("name-longest", "a name of 1,024 bytes", named("é".repeat(512)));
  const using = plan();
  await good("metadata-unknown-key", "the metadata has a key that this version does not know", {
    using,
    hooks: withMetadata(using, { ...using.metadata, later: [1] }),
  });
}
