import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { check, leaves, normalizeName, parse, policySchema, print } from "./index.ts";
import { catalogues, failure, policy, trees } from "./policies.fixture.ts";

describe("names", () => {
  test.each([
    ["DOCTOR", "doctor"],
    ["oregon", "oregon"],
    ["android", "android"],
    ["ward_3", "ward_3"],
    ["trial-7", "trial-7"],
    ["2fa", "2fa"],
    ['"and"', "and"],
    ['"Médecin chef"', "médecin chef"],
    ['"Me\u0301decin chef"', "médecin chef"],
    ["Łódź", "łódź"],
  ])("%s is one name", (written, name) => {
    expect(policy(`${written}@H`)).toEqual({ kind: "flag", authority: "h", name });
  });

  test("any script needs no quotes, and keywords take any case", () => {
    expect(print(parse("医師@h AND डॉक्टर@h And 2 OF (طبيب@h, b@h)"))).toBe("医師@h and डॉक्टर@h and 2 of (طبيب@h, b@h)");
  });

  test("a value may be a keyword", () => {
    expect(print(policy("department@h = OR or a@h"))).toBe('department@h = "or" or a@h');
  });
});

test("text from a word processor works", () => {
  const pasted = "\ufeff“Médecin\u00a0chef”@h\u00a0and\r\n(n@h ≥ 5\u2028or\u202fn@h ≤ 2) and department@h = „A & E“";
  expect(print(policy(pasted))).toBe('"médecin chef"@h and (n@h >= 5 or n@h <= 2) and department@h = "a & e"');
});

describe("errors name the column and say what to write", () => {
  test.each([
    ["a@h adn b@h", 5, 'found "adn". Did you mean "and"?'],
    ["a@h b@h", 5, 'Expected "and" or "or", but found "b".'],
    ["a@h and b@h)", 12, "closes nothing"],
    ["(a@h and b@h", 1, "never closed"],
    ["a@h and", 8, "found the end"],
    ["a@h and and b@h", 9, 'before "and"'],
    ["  ", 3, "empty"],
    ["doctor", 1, "Write doctor@"],
    ["chief doctor@h", 1, "double quotes"],
    ["doctor@", 7, 'after the "@"'],
    ["a@h, b@h", 4, 'found ","'],
    ["not a@h", 1, "never what they lack"],
    ["a@h and NOT b@h", 9, "never what they lack"],
    ["n@h != 3", 5, "never what they lack"],
    ["n@h ≠ 3", 5, "never what they lack"],
    ["n@h => 3", 5, 'Write ">="'],
    ["a@h && b@h", 5, 'Write "and"'],
    ["trial–7@h", 6, 'plain "-"'],
    ['"a@h', 1, "never closed"],
    ["0 of (a@h, b@h)", 1, "would let anyone in"],
    ["3 of (a@h, b@h)", 1, "has only 2"],
    ["two of (a@h, b@h)", 1, "in digits"],
    ["2 of (a@h, b@h, A@h)", 17, "twice"],
    ["2 of (a@h and b@h, b@h and a@h)", 20, "twice"],
    ["2 of (n@h > 4, n@h >= 5)", 16, "twice"],
    ["person@h = ana@h.example", 12, 'double quotes: "ana@h.example"'],
    ['person@h = "ana"', 12, "not an e-mail address"],
    ['person@h = "\u212aim@h.example"', 12, "outside ASCII"],
    ["person@h", 9, 'person@h = "ana@h"'],
    ["member@h = x", 10, "takes no value"],
    ["doctor@h = yes", 10, "takes no value"],
    ["department@h", 13, "department@h = cardiology"],
    ["department@h > oncology", 14, "has no order"],
    ["clearance@h <= secret", 13, 'only ">=" or ">"'],
    ['clearance@h > "top secret"', 15, "is the highest"],
    ["n@h > 99", 7, "runs from 0 to 99"],
    ["n@h < 0", 7, "No value meets"],
    ["n@h = five", 7, "not a whole number"],
    ["trained@h > 2026-02-30", 13, "YYYY-MM-DD"],
    ['trained@h > "03/04/2026"', 13, "either way round"],
    ["trained@h < 1900-01-01", 13, "No date"],
    ["doc\u200btor@h", 4, "invisible character, U+200B (zero width space)"],
    ['"𝒜\u202eb"@h', 3, "direction-changing character, U+202E (right-to-left override)"],
    ["a@universität.example", 2, "xn--universitt-y5a.example"],
  ])("%j", (text, column, advice) => {
    expect(failure(() => policy(text))).toMatchObject({
      code: "bad-policy",
      column,
      message: expect.stringContaining(advice),
    });
  });

  test.each([
    ["docter@h", "unknown-attribute", 'Did you mean "doctor"?'],
    ["memebr@h", "unknown-attribute", 'Did you mean "member"?'],
    ["department@h = cardiolgy", "unknown-attribute", 'Did you mean "cardiology"?'],
    ["clearance@h >= zzz", "unknown-attribute", 'It can be "public", "secret" or "top secret".'],
    ["doctor@hospital", "unknown-authority", 'Did you mean "hospital.example"?'],
  ])("%j", (text, code, advice) => {
    expect(failure(() => policy(text))).toMatchObject({ code, message: expect.stringContaining(advice) });
  });

  test("mixed and and or get both readings", () => {
    const { column, message } = failure(() => policy("a@h and b@h or c@h"));
    expect(column).toBe(13);
    expect(message).toContain("(a@h and b@h) or c@h");
    expect(message).toContain("a@h and (b@h or c@h)");
  });

  test("a later line is named", () => {
    expect(failure(() => policy("a@h and\r\n  b@h c@h")).message).toMatch(/^Line 2, column 7: /);
  });
});

describe("names outside the catalogue", () => {
  test("take the kind that the text shows, when allowed", () => {
    const resolved = policy("x@h and y@h = red and z@h >= gold and w@h < 2030-01-01 and department@h = new", {
      allowUnknown: true,
    });
    expect(leaves(resolved).map(({ kind }) => kind)).toEqual(["flag", "choice", "level", "date", "choice"]);
  });

  test.each(["x@h >= 5", "x@h = 5", "x@h > gold"])("%s needs its definition", (text) => {
    expect(failure(() => policy(text, { allowUnknown: true })).message).toContain("must define");
  });

  test("only the syntax is checked for an unknown authority", () => {
    expect(print(check("Years@Else >= 5 AND Doctor@h", catalogues))).toBe("years@else >= 5 and doctor@h");
    expect(failure(() => check("docter@h or x@else", catalogues)).code).toBe("unknown-attribute");
  });
});

describe("limits", () => {
  const many = (count) => Array.from({ length: count }, (_, i) => `x${i}@h`).join(" or ");
  const nested = (depth) =>
    Array.from({ length: depth }).reduce((inner, _, i) => `a@h ${i % 2 ? "or" : "and"} (${inner})`, "a@h or b@h");
  const unknown = { allowUnknown: true };

  test("a reader takes the largest and the deepest that a writer makes, and nothing past them", () => {
    const [widest, deepest] = [policy(many(1024), unknown), policy(nested(32))];
    for (const largest of [widest, deepest]) {
      expect(policySchema.safeParse(largest).success).toBe(true);
      expect(policySchema.safeParse({ kind: "and", children: [policy("a@h"), largest] }).success).toBe(false);
    }
  });

  test.each([
    [many(1025), "1024"],
    [Array.from({ length: 200 }, () => "n@h >= 1").join(" and "), "1400 rows"],
    [nested(33), "32 levels"],
    ["(".repeat(60_000), "32 levels"],
    ["(".repeat(100_000), "64 KiB"],
    [`"${"é".repeat(40_000)}"@h`, "64 KiB"],
  ])("refusal %# names its limit", (text, limit) => {
    expect(failure(() => policy(text, unknown))).toMatchObject({
      code: "limit-exceeded",
      message: expect.stringContaining(limit),
    });
  });

  const a = { kind: "flag", authority: "h", name: "a" };
  test.each([
    { kind: "and", children: [] },
    { kind: "or", children: [a] },
    { kind: "threshold", k: 0, children: [a] },
    { kind: "threshold", k: 2, children: [a] },
    { kind: "threshold", k: 2, children: [a, a] },
    { ...a, name: "A" },
    { ...a, name: "a\nb" },
    { ...a, name: "member" },
    { ...a, extra: 1 },
    { ...a, kind: "integer", op: ">", value: 9, min: 0, max: 9 },
    { ...a, kind: "date", op: ">", value: "soon" },
    null,
    undefined,
  ])("a reader refuses %j", (data) => {
    expect(policySchema.safeParse(data).success).toBe(false);
  });
});

test("print then parse is the identity", () => {
  const word = fc
    .oneof(
      fc.string({ unit: "grapheme", minLength: 1 }),
      fc.string({ minLength: 1 }),
      fc.constantFrom("and", "of", "not", "2", '“\\"'),
    )
    .map((text) => {
      try {
        return normalizeName(text);
      } catch {
        return "x";
      }
    });
  const authority = fc.constantFrom("h", "a-b.example");
  const term = fc.oneof(
    fc.record({ name: word, authority }),
    fc.record({ name: word, authority, op: fc.constantFrom("=", "<", "<=", ">", ">="), value: word }),
  );
  const withoutSpans = (tree) =>
    JSON.parse(JSON.stringify(tree, (key, value) => (key === "spans" ? undefined : value)));
  const roundTrip = (tree) => void expect(withoutSpans(parse(print(tree)))).toEqual(tree);
  fc.assert(fc.property(trees(term), roundTrip), { seed: 1, numRuns: 500 });
});
