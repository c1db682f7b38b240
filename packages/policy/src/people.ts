import { PolysealError, parseGlobalId } from "@polyseal/primitives";
import type { Term } from "./condition.ts";
import { print } from "./print.ts";

/** Takes a list as mail programs copy it: `"Silva, Ana" <ana@h.example>; ben@u.example`. */
function addressesIn(text: string): string[] {
  const unnamed = text.replace(/"[^"]*"\s*(?=<)/g, "");
  return unnamed
    .split(/[,;\r\n]+/)
    .flatMap((part) => /<([^<>]*)>\s*$/.exec(part)?.[1] ?? part.split(/\s+/))
    .map((address) => address.replace(/^mailto:/i, ""))
    .filter(Boolean);
}

/**
 * Policy text for any of these people, who need not have enrolled yet. Each is named as the organisation of their own
 * domain knows them, or else as `otherwise` does. Fails with `bad-input`.
 */
export function policyForPeople(addresses: string, organisations: readonly string[], otherwise: string): string {
  const byLength = organisations.toSorted((a, b) => b.length - a.length);
  const terms = [...new Set(addressesIn(addresses).map(parseGlobalId))].map((id): Term => {
    const authority = byLength.find((name) => id.endsWith(`@${name}`) || id.endsWith(`.${name}`)) ?? otherwise;
    return { name: "person", authority, op: "=", value: id };
  });
  const [only, second] = terms;
  if (!only) throw new PolysealError("bad-input", "Give one e-mail address at least.");
  return print(second ? { kind: "or", children: terms } : only);
}
