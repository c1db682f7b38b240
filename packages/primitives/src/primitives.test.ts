import { describe, expect, test } from "vitest";
import * as z from "zod";
import {
  Cache,
  decode,
  displayText,
  encode,
  formatSize,
  frame,
  fromBase64Url,
  fromHex,
  generateKeyPair,
  importKeyPair,
  openSealed,
  parseAuthorityName,
  parseGlobalId,
  Statement,
  sealTo,
  toHex,
  utf8,
} from "./index.ts";

describe("encoding", () => {
  const read = (hex) => decode(fromHex(hex), z.unknown(), "bad-header", "It");

  test("sorts keys, and reads its own output", () => {
    expect(toHex(encode({ bb: 1, c: Uint8Array.of(7) }))).toBe("a26163410762626201");
    expect(read("a26163410762626201")).toEqual({ bb: 1, c: Uint8Array.of(7) });
  });

  test.each([
    ["a long form of a small number", "1801"],
    ["a whole number as a float", "f93c00"],
    ["keys out of order", "a2616201616101"],
    ["a key twice", "a2616101616101"],
    ["an indefinite length", "9f01ff"],
    ["trailing bytes", "0100"],
    ["text that is not UTF-8", "61ff"],
    ["a tag", "c101"],
    ["a length far past the input", "5affffffff"],
    ["nothing", ""],
    ["nesting 100,000 deep", `${"81".repeat(100_000)}00`],
  ])("refuses %s", (_, hex) => {
    expect(() => read(hex)).toThrow(expect.objectContaining({ code: "bad-header" }));
  });

  test("framing keeps fields apart", () => {
    expect(toHex(frame("ab", 1))).toBe("000000026162000000080000000000000001");
    expect(frame("ab", "c")).not.toEqual(frame("a", "bc"));
  });

  test("base64url has one form", () => {
    expect(fromBase64Url("AA")).toEqual(Uint8Array.of(0));
    expect(["AB", "AA==", "A A"].map(fromBase64Url)).toEqual([undefined, undefined, undefined]);
  });
});

describe("statements", () => {
  const schema = z.strictObject({ n: z.int() });
  const note = new Statement("note", 1, schema);

  test("verify only under their own key, type and version", async () => {
    const [key, other] = [await generateKeyPair("Ed25519"), await generateKeyPair("Ed25519")];
    const signed = await note.sign({ n: 1 }, key);
    expect(await note.verify(signed, key.publicBytes)).toEqual({ n: 1 });
    await expect(note.verify(signed, other.publicBytes)).rejects.toThrow("signature on the note is wrong");

    const signature = await note.signDetached({ n: 1 }, key);
    for (const [type, version] of [
      ["memo", 1],
      ["note", 2],
    ]) {
      const kind = new Statement(type, version, schema);
      await expect(kind.verify(signed, key.publicBytes)).rejects.toMatchObject({ code: "bad-statement" });
      const relabelled = encode([type, version, encode({ n: 1 }), signature]);
      await expect(kind.verify(relabelled, key.publicBytes)).rejects.toThrow("is wrong");
    }
  });

  test("an imported key is the same key each time", async () => {
    const secret = new Uint8Array(32).fill(9);
    const signed = await note.sign({ n: 2 }, await importKeyPair("Ed25519", secret));
    expect(await note.verify(signed, (await importKeyPair("Ed25519", secret)).publicBytes)).toEqual({ n: 2 });
  });
});

test("HPKE opens only with the right key and binding, and the key cannot be read out", async () => {
  const key = await generateKeyPair("X25519");
  const sealed = await sealTo(key.publicBytes, utf8("hello"), ["test", 1]);
  expect(await openSealed(key, sealed, ["test", 1])).toEqual(utf8("hello"));
  expect(await openSealed(key, sealed, ["test", 2])).toBeUndefined();
  expect(await openSealed(await generateKeyPair("X25519"), sealed, ["test", 1])).toBeUndefined();
  expect(key.privateKey.extractable).toBe(false);
  await expect(sealTo(new Uint8Array(32), utf8("x"), ["test"])).rejects.toMatchObject({ code: "bad-key" });
});

describe("identities", () => {
  test("an ID is trimmed and lower-cased", () => {
    expect(parseGlobalId("\u00a0 Ana.O'Neil+x@H.Example\u0085\n")).toBe("ana.o'neil+x@h.example");
  });

  test.each(["\u212aim@h.example", "ana", "", "a b@h", "a@b@c", "ana@h..example", "\ufeffana@h"])(
    "%j is no ID",
    (text) => {
      expect(() => parseGlobalId(text)).toThrow(expect.objectContaining({ code: "bad-input" }));
    },
  );

  test("a domain outside ASCII gets its punycode", () => {
    expect(() => parseGlobalId("ana@bücher.example")).toThrow("xn--bcher-kva.example");
    expect(() => parseAuthorityName("bücher.example")).toThrow("xn--bcher-kva.example");
  });
});

test("text for display keeps scripts and shows controls", () => {
  expect(displayText("Łódź \u001b[2J\u202etxt\n")).toBe("Łódź <U+001B>[2J<U+202E>txt<U+000A>");
  expect([0, 1023, 1536, 50 * 2 ** 20, 2 ** 40].map(formatSize)).toEqual([
    "0 B",
    "1023 B",
    "1.5 KiB",
    "50 MiB",
    "1 TiB",
  ]);
});

test("a cache drops what was used longest ago", () => {
  const cache = new Cache(2);
  cache.set("a", 1);
  cache.set("b", 2);
  cache.get("a");
  cache.set("c", 3);
  expect(["a", "b", "c"].map((key) => cache.get(key))).toEqual([1, undefined, 3]);
});
