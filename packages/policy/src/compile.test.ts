import fc from "fast-check";
import { expect, test } from "vitest";
import { compile, holderOf, holdingOf, leaves, print, resolve, satisfies, tokensHeld } from "./index.ts";
import { catalogue, holder, policy } from "./policies.fixture.ts";

const ARITHMETIC = {
  "=": (a, b) => a === b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};
const OPS = Object.keys(ARITHMETIC);
const opens = (text, grants) => satisfies(policy(text), holder(grants));

function agreesWithArithmetic(min, max, op, bound, values) {
  const known = [{ kind: "integer", name: "n", description: "", min, max }];
  const resolving = () => resolve(`n@h ${op} ${bound}`, new Map([["h", known]]));
  const possible = [min, max, Math.min(max, Math.max(min, bound))].some((value) => ARITHMETIC[op](value, bound));
  if (!possible) return void expect(resolving).toThrow("No value meets");
  const resolved = resolving();
  expect(values.map((value) => satisfies(resolved, holder({ h: [`n=${value}`] }, known)))).toEqual(
    values.map((value) => ARITHMETIC[op](value, bound)),
  );
}

test.each([
  [0, 20],
  [-5, 10],
  [7, 7],
])("every comparison agrees with arithmetic for each value from %i to %i", (min, max) => {
  const values = Array.from({ length: max - min + 1 }, (_, i) => min + i);
  for (const op of OPS)
    for (const bound of [min - 1, ...values, max + 1]) agreesWithArithmetic(min, max, op, bound, values);
});

test("comparisons agree with arithmetic in random ranges", () => {
  const number = fc.bigInt(-(10n ** 15n), 10n ** 15n).map(Number);
  const holds = (three, op) => {
    const [min, bound, max] = three.toSorted((a, b) => a - b);
    const near = [min, bound - 1, bound, bound + 1, max].filter((value) => value >= min && value <= max);
    agreesWithArithmetic(min, max, op, bound, near);
  };
  fc.assert(fc.property(fc.tuple(number, number, number), fc.constantFrom(...OPS), holds), { seed: 2, numRuns: 200 });
});

test("dates compare as days", () => {
  const days = ["1900-01-02", "2024-02-28", "2024-02-29", "2024-03-01", "2258-01-01"];
  for (const op of OPS)
    for (const bound of days)
      for (const day of days) {
        expect(opens(`trained@h ${op} ${bound}`, { h: [`trained=${day}`] })).toBe(ARITHMETIC[op](day, bound));
      }
});

test("two values held over time do not mix into a third", () => {
  expect(opens("n@h = 3", { h: ["n=1", "n=2"] })).toBe(false);
  expect(opens("n@h >= 12", { h: ["n=4", "n=8"] })).toBe(false);
});

test("a level holds those below it, even one inserted later", () => {
  const levels = ["public", "secret", "top secret"];
  expect(levels.map((level) => opens("clearance@h >= secret", { h: [`clearance=${level}`] }))).toEqual([
    false,
    true,
    true,
  ]);
  expect(print(policy("clearance@h > secret"))).toBe('clearance@h >= "top secret"');
  const later = [
    { kind: "level", name: "clearance", description: "", values: ["public", "secret", "new", "top secret"] },
  ];
  expect(satisfies(policy("clearance@h >= secret"), holder({ h: ["clearance=new"] }, later))).toBe(true);
});

test("choices, built-ins and authorities are kept apart", () => {
  const both = { h: ["department=cardiology", "department=oncology"] };
  expect(opens('department@h = oncology and member@h and person@h = " Ana@H.example"', both)).toBe(true);
  expect(opens('department@h = "or" or department@u = oncology or member@u or person@h = "bo@h.example"', both)).toBe(
    false,
  );
  expect(satisfies(policy("member@h"), holderOf([]))).toBe(false);
});

test("a repeated attribute counts in each place", () => {
  expect(opens("(a@h and b@h) or (a@h and c@h)", { h: ["a", "c"] })).toBe(true);
  expect(opens("(a@h and b@h) or (a@h and c@h)", { h: ["b", "c"] })).toBe(false);
});

test("tokens have the documented form", () => {
  expect(leaves(compile(policy("n@h >= 24"))).map(({ token }) => token)).toEqual([
    "integer\nn\n24\n31",
    "integer\nn\n32\n63",
    "integer\nn\n64\n127",
  ]);
  expect(
    tokensHeld(
      "ana@h.example",
      [
        { name: "clearance", value: "secret" },
        { name: "a", value: null },
      ],
      catalogue,
    ),
  ).toEqual(["member", "person\nana@h.example", "level\nclearance\npublic", "level\nclearance\nsecret", "flag\na"]);
});

test("a granted value is checked and put in normal form", () => {
  const grant = (name, value) =>
    holdingOf(
      catalogue.find((entry) => entry.name === name),
      value,
    ).value;
  expect([grant("department", " Oncology"), grant("n", "007"), grant("trained", "2026-01-01")]).toEqual([
    "oncology",
    "7",
    "2026-01-01",
  ]);
  expect(() => grant("n", "100")).toThrow("runs from 0 to 99");
  expect(() => grant("n", null)).toThrow("needs a value");
  expect(() => grant("a", "yes")).toThrow("takes no value");
  expect(() => grant("trained", "03/04/2026")).toThrow("either way round");
});
