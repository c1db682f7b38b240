import { generateKeyPair, randomBytes } from "@polyseal/primitives";
import { describe, expect, test } from "vitest";
import {
  CLOCK_SKEW,
  CREDENTIAL_LIFETIME,
  checkSuccession,
  credentialFault,
  descriptorStatement,
  epochOf,
  fingerprintOf,
  invitationLink,
  layoutOf,
  nameFitsUrl,
  nameNeedsConfirming,
  parseAddress,
  parseInvitationLink,
  parseItemId,
  parseOrigin,
  personHash,
  responseError,
  tokenHash,
  verifyDescriptor,
} from "./index.ts";

const key = await generateKeyPair("Ed25519");
const address = { url: "https://keys.h.example", fingerprint: fingerprintOf(key.publicBytes) };
const descriptor = {
  name: "h.example",
  url: address.url,
  signingKey: key.publicBytes,
  keys: [{ E: new Uint8Array(576), Y: new Uint8Array(96) }],
  catalogue: [],
  floor: 10,
  epochs: { [tokenHash("a")]: 50 },
  voided: { all: 0, people: {} },
  removedDevices: [],
  partners: [],
  storage: null,
  serial: 100,
  expires: 200,
};

describe("addresses", () => {
  test.each([
    ["HTTPS://Keys.H.example:443/", "https://keys.h.example"],
    ["http://127.0.0.1:4000", "http://127.0.0.1:4000"],
    ["http://[::1]:4000", "http://[::1]:4000"],
  ])("%s is %s", (text, origin) => {
    expect(parseOrigin(text)).toBe(origin);
  });

  test.each([
    ["http://h.example", "https"],
    ["http://127.0.0.1.h.example", "https"],
    ["https://h.example/keys", "bare origin"],
    ["https://user@h.example", "bare origin"],
    ["https://h.example;script-src", "not a domain name"],
    ["localhost:4000", "not a URL"],
  ])("%s is refused", (text, reason) => {
    expect(() => parseOrigin(text)).toThrow(reason);
  });

  test("off loopback, a name is the host or a parent of it, and a parent needs confirming", () => {
    const names = ["keys.h.example", "h.example", "example", "s.h.example", "other.example"];
    expect(names.map((name) => nameFitsUrl(name, address.url))).toEqual([true, true, false, false, false]);
    expect(names.slice(0, 2).map((name) => nameNeedsConfirming(name, address.url))).toEqual([false, true]);
    expect([nameFitsUrl("any", "http://localhost:1"), nameNeedsConfirming("any", "http://localhost:1")]).toEqual([
      true,
      false,
    ]);
  });

  test("an address needs its fingerprint", () => {
    expect(parseAddress(` ${address.url}/#${address.fingerprint.toUpperCase()}\n`)).toEqual(address);
    expect(() => parseAddress(address.url)).toThrow("URL#fingerprint");
  });

  test("an invitation keeps its secret in the fragment, in a partner's app too", () => {
    const invitation = { ...address, secret: randomBytes(32) };
    for (const app of [address.url, "https://u.example"]) {
      const link = invitationLink(invitation, app);
      expect(link.split("#")[0]).toBe(`${app}/join`);
      expect(parseInvitationLink(`<${link}>\n`)).toEqual(invitation);
    }
    expect(() => parseInvitationLink(invitationLink(invitation).slice(0, -1))).toThrow(
      /^This is not a whole invitation link\. [^=]*$/,
    );
  });

  test("a file is named by its id or its link", () => {
    const id = "ab".repeat(20);
    expect([id.toUpperCase(), `https://s.example/file/${id}`].map(parseItemId)).toEqual([id, id]);
    expect(() => parseItemId("../x")).toThrow("not an id");
  });
});

describe("descriptors", () => {
  const signed = (changes, by = key) => descriptorStatement.sign({ ...descriptor, ...changes }, by);

  test("verify against their address, and may hold fields of a later release", async () => {
    expect(await verifyDescriptor(await signed({ later: 1 }), address)).toEqual(descriptor);
    expect([epochOf(descriptor, "a"), epochOf(descriptor, "b")]).toEqual([50, 10]);
  });

  test("are refused under another key, URL or domain", async () => {
    const other = await generateKeyPair("Ed25519");
    const code = async (bytes) => verifyDescriptor(await bytes, address).catch((error) => error.code);
    expect(await code(signed({ signingKey: other.publicBytes }, other))).toBe("authority-changed");
    for (const bytes of [signed({}, other), signed({ url: "https://h.example" }), signed({ name: "u.example" })])
      expect(await code(bytes)).toBe("bad-descriptor");
  });

  test.each([
    { serial: 99 },
    { epochs: {} },
    { epochs: { [tokenHash("a")]: 49 } },
    { floor: 9 },
    { name: "keys.h.example" },
  ])("may not be followed by %j", (changes) => {
    expect(() => checkSuccession(descriptor, { ...descriptor, serial: 101, ...changes })).toThrow(
      expect.objectContaining({ code: "bad-descriptor" }),
    );
  });

  test("may prune epochs by raising the floor", () => {
    expect(() => checkSuccession(descriptor, { ...descriptor, serial: 101, floor: 50, epochs: {} })).not.toThrow();
  });
});

test("a credential counts for 14 days, with 15 minutes of skew, until it is voided", () => {
  const issued = 10 ** 12;
  const credential = { authority: "h.example", id: "ana@h.example", device: "d", issued, serial: 90 };
  const counts = (changes, now = issued) =>
    credentialFault(credential, { ...descriptor, ...changes }, now) === undefined;
  const last = issued + CREDENTIAL_LIFETIME + CLOCK_SKEW;
  expect([issued - CLOCK_SKEW - 1, issued - CLOCK_SKEW, last, last + 1].map((now) => counts({}, now))).toEqual([
    false,
    true,
    true,
    false,
  ]);
  const voiding = (id, serial) => ({ voided: { all: 0, people: { [personHash(id)]: serial } } });
  expect(
    [voiding("ana@h.example", 91), voiding("ana@h.example", 90), voiding("bo@h.example", 91)].map((changes) =>
      counts(changes),
    ),
  ).toEqual([false, true, true]);
  expect([counts({ voided: { all: 91, people: {} } }), counts({ removedDevices: ["d"] })]).toEqual([false, false]);
});

test.each([
  [413, "<html>Too large</html>", "bad-response", "A proxy in front of https://s.example refused"],
  [200, "<html>Sign in</html>", "bad-response", "A proxy or a sign-in page"],
  [502, "Bad gateway", "unreachable", "the proxy in front of it answered 502"],
  [403, '{"code":"suspended","message":"No\\u001b[2J"}', "suspended", "No<U+001B>[2J"],
  [400, '{"code":"needs-confirmation","message":"Say yes","details":{"fingerprint":"x"}}', "bad-response", "Say yes"],
  [403, '{"code":"no-access","message":"No","details":{"policy":{"children":7},"hint":"x"}}', "no-access", "No"],
  [400, '{"code":"toString","message":"New"}', "bad-response", "New"],
])("an answer of %i %s", (status, body, code, message) => {
  const error = responseError("https://s.example/v1/x", status, body);
  expect(Object.keys(error.details).filter((name) => name !== "status")).toEqual([]);
  expect(error).toMatchObject({
    code,
    message: expect.stringContaining(message),
  });
});

test("a blob's shape follows from the length", () => {
  expect([0, 2 ** 20, 2 ** 20 + 1].map(layoutOf)).toEqual([
    { chunks: 1, hashesAt: 16, blobSize: 48 },
    { chunks: 1, hashesAt: 1_048_592, blobSize: 1_048_624 },
    { chunks: 2, hashesAt: 1_048_609, blobSize: 1_048_673 },
  ]);
});
