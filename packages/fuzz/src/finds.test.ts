// Faults that the fuzzer, or writing its targets, brought out. Those of cost are tested by counting work, never by time.

import { acceptKeys, keyIdOf } from "@polyseal/abe";
import { DirectoryNames, safeFileName } from "@polyseal/client";
import { coalitions, complete, leastMissing, normalizeName, print, resolve } from "@polyseal/policy";
import {
  type Bytes,
  concat,
  conform,
  decode,
  encode,
  fromHex,
  listSchema,
  parseAuthorityName,
  parseGlobalId,
  uint,
} from "@polyseal/primitives";
import { decodeHeader, descriptorStatement, parseInvitationLink, parseOrigin, storageRoutes } from "@polyseal/protocol";
import { afterEach, describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { repeated } from "./target.ts";
import { ANA, assembleCast, CATALOGUES } from "./targets/cast.ts";
import { fileTargets } from "./targets/files.ts";
import { signPayload } from "./targets/statements.ts";

const cast = await assembleCast();
const targets = new Map((await fileTargets(cast)).map((target) => [target.name, target]));
const coded = (code: string, words = ""): Error =>
  expect.objectContaining({ code, message: expect.stringContaining(words) });
const many = <T>(value: T): T[] => new Array<T>(200_000).fill(value);
const readAny = (bytes: Bytes): unknown => decode(bytes, z.unknown(), "bad-input", "It");

function readHeaderWith(changes: object): unknown {
  const fields = encode({ ...readAny(targets.get("header").seeds[0]), ...changes });
  return decodeHeader(concat([fromHex("89505345414c0d0a0001"), uint(fields.length, 4), fields, new Uint8Array(32)]));
}

async function readDescriptorWith(changes: object): Promise<unknown> {
  const signed = await signPayload("descriptor", encode({ ...cast.descriptor, ...changes }), cast.authorityKey);
  return descriptorStatement.readUnverified(signed);
}

afterEach(() => vi.restoreAllMocks());

describe("a long list of bad items", () => {
  test("in a header is refused at the first", () => {
    expect(() => readHeaderWith({ stanzas: many({}) })).toThrow(coded("bad-header", "stanzas"));
    expect(() => readHeaderWith({ access: { ...readHeaderWith({}).access, epochs: many(-1) } })).toThrow(
      coded("bad-header", "epochs.0"),
    );
  });

  test.each([
    ["removedDevices.0", { removedDevices: many("") }],
    ["values.0", { catalogue: [{ kind: "level", name: "a", description: "", values: many("A") }] }],
    ["epochs", { epochs: Object.fromEntries(many(0).map((time, i) => [i, time])) }],
  ])("in a descriptor is refused at %s", async (where, changes) => {
    await expect(readDescriptorWith(changes)).rejects.toEqual(coded("bad-descriptor", where));
  });

  test("is not read past the first", () => {
    const isGood = vi.fn(() => false);
    const schema = listSchema(z.number().refine(isGood));
    expect(() => conform([1, 2, 3], schema, "bad-input", "It")).toThrow(coded("bad-input"));
    expect(isGood).toHaveBeenCalledTimes(1);
  });

  test("in a server's answer gives a coded error", () => {
    const items = many({ id: "", kind: "file", header: "", seal: "", stored: -1 });
    expect(() => conform({ items, next: null }, storageRoutes.list.output, "bad-response", "It")).toThrow(
      coded("bad-response"),
    );
  });
});

describe("CBOR", () => {
  test("that nests past any real use is refused", () => {
    const nested = (depth: number): Bytes => concat([repeated(fromHex("81"), depth), fromHex("00")]);
    expect(() => readAny(nested(256))).not.toThrow();
    expect(() => readAny(nested(257))).toThrow(coded("bad-input"));
  });

  test("cannot put a terminal escape in a message through a key", () => {
    expect(() => readHeaderWith({ "\u001b[2J": 0 })).toThrow(coded("bad-header", "<U+001B>"));
  });

  test.each([1.5, true])("in an open map cannot hold %s", async (value) => {
    await expect(readDescriptorWith({ later: [1, "a", null] })).resolves.toEqual(cast.descriptor);
    await expect(readDescriptorWith({ later: [value] })).rejects.toEqual(coded("bad-descriptor"));
    const metadata = encode({ name: "a", type: "", modified: 0, later: value });
    await expect(targets.get("metadata").run(metadata)).rejects.toEqual(coded("bad-metadata"));
  });
});

describe("policies", () => {
  test("text is refused if its printed form would be past the limit", () => {
    const text = (width: number): string =>
      `1 of(${Array.from({ length: 1024 }, (_, i) => `a@h=${`v${i}`.padEnd(width, "x")}`).join()})`;
    const read = (policy: string): unknown => resolve(policy, CATALOGUES, { allowUnknown: true });
    expect(read(print(read(text(55))))).toEqual(read(text(55)));
    expect(text(58).length).toBeLessThan(65_536);
    expect(() => read(text(58))).toThrow(coded("limit-exceeded"));
  });

  test("a long run of marks is never normalised", () => {
    const marks = `a${"\u0301".repeat(16_000)}${"\u0323".repeat(16_000)}`;
    const normalize = vi.spyOn(String.prototype, "normalize");
    expect(() => normalizeName(marks)).toThrow(coded("bad-input", "longer than"));
    expect(complete(marks, marks.length, CATALOGUES)).toEqual([]);
    expect(normalize).not.toHaveBeenCalled();
  });

  test("a name may be long as typed and short once folded", () => {
    expect(normalizeName(`a${" ".repeat(9000)}b`)).toBe("a b");
    expect(normalizeName("\u1f82".normalize("NFD").repeat(85))).toBe("\u1f82".repeat(85));
  });

  test("conditions that read alike but have other ranges are not taken for one", () => {
    const years = { kind: "integer", authority: "h", name: "years", op: ">=", value: 5, min: 0, max: 40 };
    const children = [{ ...years, min: 1 }, years];
    const holds = ({ token }): boolean => token === "integer\nyears\n5\n5";
    expect(leastMissing({ kind: "and", children }, holds).missing).toEqual([children[0]]);
  });

  test("gates of one child add nothing to a search", () => {
    const sortsFor = (height: number): number => {
      const tower = (i: number): string => `${"1 of (".repeat(height)}member@h${i % 7}${")".repeat(height)}`;
      const text = Array.from({ length: 9 }, (_, i) => `(${tower(i)} or ${tower(3 * i + 1)})`).join(" and ");
      const policy = resolve(text, new Map(Array.from({ length: 7 }, (_, i) => [`h${i}`, []])));
      // The search sorts once for each gate that it visits.
      const sort = vi.spyOn(Array.prototype, "sort");
      coalitions(policy);
      leastMissing(policy, () => false);
      const count = sort.mock.calls.length;
      sort.mockRestore();
      return count;
    };
    expect(sortsFor(31)).toBe(sortsFor(0));
  });
});

test.each([
  [parseOrigin, "https://"],
  [parseInvitationLink, "https://"],
  [parseGlobalId, "ana@"],
  [parseAuthorityName, ""],
])("%o does not trust URL.canParse", (read, start) => {
  // Node 20 gives this wrong answer once the call is optimised.
  vi.spyOn(URL, "canParse").mockReturnValue(true);
  expect(() => read(`${start}\u00c3\u009f.example`)).toThrow(coded("bad-input"));
});

test("too few attribute keys are bad keys", () => {
  const label = { keyId: keyIdOf(cast.publicKey), token: "member", epoch: 0 };
  expect(() => acceptKeys(cast.publicKey, ANA, [label], [])).toThrow(coded("bad-key"));
});

describe("file names", () => {
  test("that share an upper-case form are kept apart", () => {
    const directory = new DirectoryNames();
    expect(["οδοσ", "ΟΔΟΣ", "οδος"].map((name) => directory.take(name))).toEqual(["οδοσ", "ΟΔΟΣ (2)", "οδος (3)"]);
  });

  test("are not measured once for each character cut", () => {
    const measure = vi.spyOn(TextEncoder.prototype, "encode");
    expect(safeFileName("a".repeat(5000))).toBe("a".repeat(240));
    expect(measure.mock.calls.length).toBeLessThan(240);
  });

  test("are numbered without trying each earlier number", () => {
    const directory = new DirectoryNames();
    for (let i = 0; i < 500; i++) directory.take("a.txt");
    const normalize = vi.spyOn(String.prototype, "normalize");
    expect(directory.take("a.txt")).toBe("a (501).txt");
    expect(normalize.mock.calls.length).toBeLessThan(10);
  });
});
