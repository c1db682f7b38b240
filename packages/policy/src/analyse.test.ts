import { evaluate } from "@polyseal/primitives";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { coalitions, complete, explain, leastMissing, print, tick } from "./index.ts";
import { catalogues, holder, policy, trees } from "./policies.fixture.ts";

const lacks = (text, grants) => leastMissing(policy(text), holder(grants), "ana@h.example").missing.map(print);
const subsets = (items) => items.reduce((sets, item) => sets.flatMap((set) => [set, [...set, item]]), [[]]);
const flag = (name, authority) => ({ kind: "flag", name, authority });

describe("the least that someone lacks", () => {
  test.each([
    ["a@h and (b@u or c@g)", { h: ["a"], g: ["c"] }, []],
    ["a@h and (b@u or c@g)", { h: ["a"] }, ["b@u"]],
    ["a@h and b@u", {}, ["a@h", "b@u"]],
    ["2 of (a@h, b@h and c@h, d@h)", { h: ["b"] }, ["a@h", "c@h"]],
    ["(b@h or a@h) and (c@h or a@h) and (d@h or a@h)", { h: [] }, ["a@h"]],
    ["n@h >= 5", { h: ["n=3"] }, ["n@h >= 5"]],
    ['person@h = "bo@h.example" or (a@h and b@h)', { h: [] }, ["a@h", "b@h"]],
    ['person@h = "bo@h.example"', { h: [] }, ['person@h = "bo@h.example"']],
  ])("%s", (text, grants, missing) => {
    expect(lacks(text, grants)).toEqual(missing);
  });

  test("is as small as trying every set shows", () => {
    const names = ["a", "b", "c", "d", "doctor", "oregon"];
    const agrees = (tree, held) => {
      const enough = (extra) => evaluate(tree, ({ name }) => held.includes(name) || extra.includes(name));
      const { missing, exact } = leastMissing(tree, holder({ h: held }));
      expect(exact && enough(missing.map(({ name }) => name))).toBe(true);
      expect(missing).toHaveLength(
        Math.min(
          ...subsets(names)
            .filter(enough)
            .map((set) => set.length),
        ),
      );
    };
    const leaf = fc.constantFrom(...names).map((name) => flag(name, "h"));
    fc.assert(fc.property(trees(leaf), fc.subarray(names, { maxLength: 2 }), agrees), { seed: 3, numRuns: 300 });
  });
});

describe("organisations that could open a file on their own", () => {
  test("are the smallest sets", () => {
    expect(coalitions(policy("a@h and (b@u or c@g)"))).toEqual({
      sets: [
        ["g", "h"],
        ["h", "u"],
      ],
      complete: true,
    });
    expect(coalitions(policy("(a@h and b@h) or (a@h and c@u)")).sets).toEqual([["h"]]);
  });

  test("are those that trying every set shows", () => {
    const names = ["p", "q", "r", "s", "t"];
    const agrees = (tree) => {
      const opens = (set) => evaluate(tree, ({ authority }) => set.includes(authority));
      const least = subsets(names).filter(
        (set) => opens(set) && !set.some((name) => opens(set.filter((other) => other !== name))),
      );
      const { sets, complete } = coalitions(tree);
      expect(complete).toBe(true);
      expect(sets.map(String).sort()).toEqual(least.map(String).sort());
    };
    fc.assert(fc.property(trees(fc.constantFrom(...names).map((name) => flag("a", name))), agrees), {
      seed: 4,
      numRuns: 300,
    });
  });
});

test("at 1,024 rows a hard policy gets a sound answer, marked as cut short", () => {
  const edges = fc.sample(fc.uniqueArray(fc.nat({ max: 199 }), { minLength: 2, maxLength: 2 }), {
    seed: 5,
    numRuns: 512,
    unbiased: true,
  });
  const cover = {
    kind: "and",
    children: edges.map((edge) => ({ kind: "or", children: edge.map((i) => flag(`x${i}`, `o${i}`)) })),
  };
  const { missing, exact } = leastMissing(cover, holder({}));
  const enough = (list) => evaluate(cover, ({ name }) => list.some((term) => term.name === name));
  expect([exact, enough(missing)]).toEqual([false, true]);
  expect(missing.some((term) => enough(missing.filter((other) => other !== term)))).toBe(false);

  const half = coalitions({
    kind: "threshold",
    k: 512,
    children: Array.from({ length: 1024 }, (_, i) => flag("a", `o${i}`)),
  });
  expect(half.complete).toBe(false);
  expect(half.sets[0]).toHaveLength(512);
});

test("ticks show what is met, and the one branch that lets someone in", () => {
  const { children } = tick(policy("(a@h and b@h) or c@h or d@h"), holder({ h: ["a", "c", "d"] }));
  expect(children.map(({ met, used }) => [met, used])).toEqual([
    [false, false],
    [true, true],
    [true, false],
  ]);
  expect(children[0].children.map(({ met, used }) => [met, used])).toEqual([
    [true, false],
    [false, false],
  ]);
});

test.each([
  [
    "doctor@h and (trial-7@u or a@g)",
    "Anyone who has “doctor” from h, and either has “trial-7” from u or has “a” from g.",
  ],
  ['member@h or person@u = "bo@u.example"', "Anyone who is a member of h or is bo@u.example according to u."],
  [
    "2 of (a@h, n@h >= 5, trained@h < 2026-01-01)",
    "Anyone who meets at least 2 of these: has “a” from h; has “n” of 5 or more from h; has “trained” before 2026-01-01 from h.",
  ],
  [
    "clearance@h >= secret and department@h = oncology",
    "Anyone who has “clearance” of “secret” or higher from h and has “department” set to “oncology” from h.",
  ],
  [
    "a@h or (b@h and (c@h or d@h))",
    "Anyone who has “a” from h, or both has “b” from h and (either has “c” from h or has “d” from h).",
  ],
])("the sentence for %s", (text, sentence) => {
  expect(explain(policy(text))).toBe(sentence);
});

test.each([
  ["doc", "doctor@h "],
  ["a@h and (doctor@hos", "a@h and (doctor@hospital.example "],
  ['"Méd', '"médecin chef"@h '],
  ["a@h a", "a@h and "],
  ["depa", "department@h = "],
  ["department@h = on", "department@h = oncology "],
  ["clearance@h ", "clearance@h >= "],
  ["clearance@h >= top", 'clearance@h >= "top secret" '],
  ["n@h > ", "n@h > 0 "],
  ["n@h > 5 ", "n@h > 5 and "],
  ["trained@h >= ", "trained@h >= 2026-03-04 "],
  ["2 ", "2 of ("],
])("%j completes to %j", (text, completed) => {
  const [first] = complete(text, text.length, catalogues, new Date("2026-03-04"));
  expect(text.slice(0, first.start) + first.insert).toBe(completed);
});
