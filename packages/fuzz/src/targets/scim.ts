import { patchScimResource, SCIM_ATTRIBUTES } from "@polyseal/authority";
import { mutateText } from "../mutations/text.ts";
import { insist, type Target, textTarget } from "../target.ts";

const USER = {
  userName: "ana@h.example",
  name: { givenName: "Ana" },
  emails: [{ value: "ana@h.example", type: "work" }],
};

function patch(operation: unknown): void {
  const { userName } = patchScimResource(SCIM_ATTRIBUTES.User, USER, { Operations: [operation] });
  insist(
    typeof userName === "string" && Object.keys(Object.prototype).length === 0,
    "a patch gives a user, and touches nothing else",
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export const scimTargets: Target[] = [
  textTarget({
    name: "scim-path",
    seeds: [
      'emails[type eq "work" and not (value co "zz" or primary pr)].value',
      "urn:ietf:params:scim:schemas:core:2.0:User:name.familyName",
      "name.__proto__",
    ],
    extremes: () =>
      ["\\", "\\\\", "\n", "(", "not (", "a[", "1", " "].flatMap((unit) => [
        `emails[${unit.repeat(300)}]`,
        `emails[type eq "${unit.repeat(300)}]`,
      ]),
    run: (path) => patch({ op: "replace", path, value: "x" }),
  }),
  textTarget({
    name: "scim-patch",
    seeds: [
      '{"op":"Replace","value":{"active":"False","name":{"familyName":"Lima"},"emails":[{"value":"a@b","primary":true}]}}',
      '{"op":"remove","path":"emails","value":[{"value":"ana@h.example"}]}',
      '{"op":"add","path":"emails[type eq \\"home\\"]","value":{"value":"a@b"}}',
    ],
    mutate: (text, random) =>
      random.below(2) === 0
        ? mutateText(text, random)
        : text.replace(/"[^"]*"(?=[,}\]])/g, (value) =>
            random.below(4) === 0 ? random.pick(["null", "[]", "{}", "1", '[[""]]', '{"toString":1}']) : value,
          ),
    run: (text) => patch(parsed(text)),
  }),
];
