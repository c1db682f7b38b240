import fc from "fast-check";
import { holderOf, resolve, tokensHeld } from "./index.ts";

const flags = (...names) => names.map((name) => ({ kind: "flag", name, description: "" }));

export const catalogue = [
  ...flags(
    "a",
    "b",
    "c",
    "d",
    "doctor",
    "oregon",
    "android",
    "ward_3",
    "trial-7",
    "2fa",
    "and",
    "médecin chef",
    "łódź",
  ),
  { kind: "choice", name: "department", description: "", values: ["cardiology", "oncology", "or", "a & e"] },
  { kind: "level", name: "clearance", description: "", values: ["public", "secret", "top secret"] },
  { kind: "integer", name: "n", description: "", min: 0, max: 99 },
  { kind: "date", name: "trained", description: "" },
];
export const catalogues = new Map(["h", "u", "g", "hospital.example"].map((name) => [name, catalogue]));

export const policy = (text, options) => resolve(text, catalogues, options);

/** `holder({ h: ["a", "n=3"] })` */
export function holder(grants, known = catalogue) {
  const holding = (grant) => ({ name: grant.split("=")[0], value: grant.split("=")[1] ?? null });
  return holderOf(
    Object.entries(grants).map(([name, list]) => [name, tokensHeld("ana@h.example", list.map(holding), known)]),
  );
}

export function failure(work) {
  try {
    work();
  } catch (error) {
    return { code: error.code, message: error.message, ...error.details };
  }
  throw new Error("It did not fail.");
}

/** Random trees over the given leaves. */
export function trees(leaf) {
  return fc.letrec((tie) => {
    const children = fc.array(tie("tree"), { minLength: 2, maxLength: 4 });
    return {
      tree: fc.oneof(
        { maxDepth: 3 },
        leaf,
        fc.record({ kind: fc.constantFrom("and", "or"), children }, { noNullPrototype: true }),
        fc
          .tuple(children, fc.nat())
          .map(([list, k]) => ({ kind: "threshold", k: 1 + (k % list.length), children: list })),
      ),
    };
  }).tree;
}
