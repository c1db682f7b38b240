import { concat, digest, generateKeyPair, randomBytes } from "@polyseal/primitives";
import { expect, test } from "vitest";
import { encodeHeader, folderStatement, requestNonceOf, signSeal, verifyItem } from "./index.ts";

const key = await generateKeyPair("Ed25519");

/** What anyone with a file request's link can sign. */
async function uncertified(changes, kind = "file") {
  const fields = {
    owner: { id: "ana@h.example", home: "h.example" },
    nonce: requestNonceOf(key.publicBytes),
    parent: null,
    version: 1,
    revision: 1,
    salt: randomBytes(32),
    access: null,
    firstSealed: { time: 1, serials: [] },
    stanzas: [{ kind: "owner", body: randomBytes(8) }],
    sender: { key: key.publicBytes, certificate: null },
    metadata: randomBytes(8),
  };
  const header = concat([encodeHeader({ ...fields, ...changes }), randomBytes(32)]);
  const seal = await (kind === "file"
    ? signSeal(header, 0, randomBytes(32), key)
    : folderStatement.sign({ header: await digest(header), contributors: null }, key));
  return verifyItem({ kind, header, seal }, new Map());
}

const access = {
  policy: { kind: "member", name: "member", authority: "h.example" },
  authorities: [{ name: "h.example", signingKey: randomBytes(32), E: randomBytes(576), Y: randomBytes(96) }],
  epochs: [0],
};

test("an upload to a file request has an unverified sender", async () => {
  expect((await uncertified({})).sender).toEqual({ verified: false, unknownAuthority: null });
});

test.each([
  ["take the id of another file", { nonce: randomBytes(16) }],
  ["be a later version", { version: 2 }],
  ["be a later revision", { revision: 2 }],
  ["be in a folder", { parent: "0".repeat(40) }],
  ["have a policy to inherit", { access, stanzas: [{ kind: "policy", body: randomBytes(8) }] }],
  ["be a folder", {}, "folder"],
])("a record without a certificate cannot %s", async (_, changes, kind) => {
  await expect(uncertified(changes, kind)).rejects.toMatchObject({ code: "forged-sender" });
});
