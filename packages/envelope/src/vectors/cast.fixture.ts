// The authorities and people that every vector shares.

import { digest, toHex, utf8 } from "@polyseal/primitives";
import { tokenHash } from "@polyseal/protocol";
import { authority, draft, forge, writer } from "../forge.fixture.ts";

export const [READER, SENDER] = ["ana@h.example", "sam@h.example"];
export const [h, u, untrusted, impostor] = await Promise.all([
  authority("h.example", 2),
  authority("u.example"),
  authority("x.example"),
  authority("h.example"),
]);
export const descriptors = [h, u, untrusted].map(({ descriptor }) => descriptor);
u.descriptor.epochs[tokenHash("flag\ntrial-7")] = 1_750_000_000_000;

export const [sender, anonymous, self, other] = await Promise.all([
  writer(SENDER, h),
  writer(),
  writer(READER, h),
  writer("eve@h.example", h),
]);

export const attributeKeys = [
  ...h.issue(READER, ["doctor", "łódź", "department=cardiology", "clearance=middle", "years=7"]),
  ...h.issue(READER, ["doctor"], 1),
  ...u.issue(READER, ["trial-7", "trained=2026-03-02"]),
];

/** The reader uses the first row, and not the second. */
export const plan = (changes, policy = "doctor@h.example or nurse@h.example") => draft(policy, descriptors, changes);
export const HELLO = utf8("Hello.\n");

export const vectors = [];

export async function bad(expect, name, about, hooks, { using = plan(), from = sender, content = HELLO } = {}) {
  vectors.push({
    name,
    about,
    expect,
    bytes: hooks instanceof Uint8Array ? hooks : await forge(using, from, content, hooks),
  });
}

export async function good(name, about, { using = plan(), from = sender, content = HELLO, hooks, by = SENDER } = {}) {
  const expected = {
    fileName: using.metadata.name,
    size: content.length,
    sha256: toHex(await digest(content)),
    sender: by,
  };
  vectors.push({ name, about, expect: "ok", ...expected, bytes: await forge(using, from, content, hooks) });
}

/** Hooks that change the header's fields, or the body of one kind of stanza. */
export const withFields = (change) => ({ fields: async (fields) => ({ ...fields, ...(await change(fields)) }) });
export const withStanza = (kind, change) =>
  withFields(async (fields) => ({
    stanzas: await Promise.all(
      fields.stanzas.map(async (stanza) =>
        stanza.kind === kind ? { kind, body: await change(stanza.body, fields) } : stanza,
      ),
    ),
  }));
export const onTheWay = (change) => ({ delivered: async (parts) => ({ ...parts, ...(await change(parts)) }) });
