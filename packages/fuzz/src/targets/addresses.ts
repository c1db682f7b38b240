import { parseRecoveryCode, printRecoveryCode } from "@polyseal/client";
import { parse, policyForPeople } from "@polyseal/policy";
import { authorityNameSchema, globalIdSchema, parseAuthorityName, parseGlobalId } from "@polyseal/primitives";
import {
  fileLink,
  idSchema,
  invitationLink,
  originSchema,
  parseAddress,
  parseInvitationLink,
  parseItemId,
  parseOrigin,
  parseRequestLink,
  printAddress,
  printRequestLink,
} from "@polyseal/protocol";
import type * as z from "zod";
import { insist, type Target, textTarget } from "../target.ts";
import { fixedBytes } from "./cast.ts";

const address = { url: "https://keys.h.example", fingerprint: "ab".repeat(32) };
const invitation = { ...address, secret: fixedBytes("invitation") };
const ID = "0f".repeat(20);

const LONG = 65_536;
/** Punycode takes time for each distinct character times the length. */
const DISTINCT = Array.from({ length: 20_000 }, (_, i) => String.fromCodePoint(0x4e00 + i)).join("");
const extremes = (): string[] =>
  [DISTINCT, ...["a", "a.", "a-", " ", "<", "#", "@"].map((unit) => unit.repeat(LONG))].flatMap((part) => [
    `${part}!`,
    `a@${part}`,
    `https://${part}#${address.fingerprint}`,
  ]);

/** What a parser gives must pass the schema that the other end holds it to. */
function parser(name: string, seeds: string[], parse: (text: string) => string, schema: z.ZodType): Target {
  const run = (text: string): void => insist(schema.safeParse(parse(text)).success, "the result fits its schema");
  return textTarget({ name, seeds, extremes, run });
}

const requestLink = printRequestLink(address.url, {
  storage: "https://storage.example",
  owner: { id: parseGlobalId("ana@h.example"), home: "h.example" },
  key: fixedBytes("personal"),
  secret: fixedBytes("request"),
  title: "Scans & forms",
});
const recoveryCode = printRecoveryCode(fixedBytes("personal"));

export const addressTargets: Target[] = [
  textTarget({
    name: "recovery-code",
    seeds: [recoveryCode, recoveryCode.toLowerCase().replaceAll("-", " ")],
    extremes,
    run: (text) => insist(parseRecoveryCode(text).length === 32, "the result is a key"),
  }),
  parser("global-id", ["ana@h.example", " A.b+c@U.example "], parseGlobalId, globalIdSchema),
  parser("authority-name", ["h.example", "Xn--d-uga.Example"], parseAuthorityName, authorityNameSchema),
  parser("origin", [address.url, "http://127.0.0.1:8080/", "http://[::1]"], parseOrigin, originSchema),
  parser("address", [printAddress(address)], (text) => parseAddress(text).url, originSchema),
  parser(
    "invitation",
    [invitationLink(invitation), `<${invitationLink(invitation, "https://u.example")}>`],
    (text) => parseInvitationLink(text).url,
    originSchema,
  ),
  parser("request-link", [requestLink], (text) => parseRequestLink(text).storage, originSchema),
  textTarget({
    name: "people",
    seeds: ['"Silva, Ana" <ana@u.example>; mailto:bo@h.example\ncy@h.example'],
    extremes: () => [...extremes(), '"'.repeat(LONG), `<${" ".repeat(LONG)}`],
    run: (text) => void parse(policyForPeople(text, ["u.example"], "h.example")),
  }),
  parser("item-id", [ID, fileLink(address.url, ID)], parseItemId, idSchema),
];
