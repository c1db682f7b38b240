import { readListing } from "@polyseal/authority";
import { parseGlobalId, utf8 } from "@polyseal/primitives";
import { bytesTarget, insist, type Target, textTarget } from "../target.ts";

const EXPORTS = [
  'email,name,department\r\nana@h.example,"Lima, ""Ana""",Cardiology\r\nbo@h.example,Bo\r\n',
  "sep=;\nStaff list;;\n;;\nE-Mail;Department;Status\n ana@h.example ;Pédiatrie;Suspended\n;;\n",
  "version:v1.0\nUser name [userPrincipalName] Required\tmail\tBlock sign in (Yes/No) [accountEnabled]\tDepartment\ncy#EXT#@t.example\tcy@u.example\tNo\t\n",
];

function run(file: Uint8Array): void {
  for (const { id, values } of readListing(file, ["department"])) {
    insist(parseGlobalId(id) === id && values.length === 1, "a row has an ID, and only the cells asked for");
  }
}

export const directoryTargets: Target[] = [
  textTarget({
    name: "directory-text",
    seeds: EXPORTS,
    extremes: () =>
      ["[", "(", '"', ",", "\r", "\n", " "].flatMap((unit) => [
        unit.repeat(200_000),
        `${EXPORTS[0]}x${unit.repeat(200_000)}x`,
      ]),
    run: (text) => run(utf8(text)),
  }),
  bytesTarget({
    name: "directory-bytes",
    seeds: EXPORTS.flatMap((text) =>
      (["latin1", "utf16le"] as const).map((encoding) => new Uint8Array(Buffer.from(text, encoding))),
    ),
    run,
  }),
];
