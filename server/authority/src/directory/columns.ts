// What a directory export's headers mean.

import { didYouMean } from "@polyseal/policy";
import { PolysealError, quote } from "@polyseal/primitives";

const squash = (text: string): string =>
  text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");

/** The names that a header goes by: `User name [userPrincipalName] Required` is "username" and "userprincipalname". */
function namesOf(header: string): string[] {
  const outside = header.replace(/\[[^[\]]*\]|\([^()]*\)|\brequired\b/gi, "");
  const inside = [...header.matchAll(/\[([^[\]]*)\]/g)].map(([, name = ""]) => name);
  return [header, outside, ...inside].map(squash).filter((name) => name !== "" && name !== "required");
}

const isNamed = (header: string, pattern: RegExp): boolean => namesOf(header).some((name) => pattern.test(name));

const ID =
  /^((primary|work|user|business)?e?mail(ad+ress?e?|id)?|login(name|id)?|userprincipalname|upn|primarysmtpaddress|courriel)$/;
const SOMEONE_ELSES = /recovery|alternat|manager|secondary|personal|home|other/;
const PASSWORD = /passw|passphrase|kennwort|motdepasse/;

export const isIdHeader = (header: string): boolean => isNamed(header, ID) && !isNamed(header, SOMEONE_ELSES);

export const isPasswordHeader = (header: string): boolean => isNamed(header, PASSWORD);

export const isNamedLike = (header: string, wanted: string): boolean => namesOf(header).includes(squash(wanted));

/** The position of the one column of that name. Fails with `bad-input`. */
export function columnNamed(headers: string[], wanted: string): number {
  const positions = (matches: (header: string) => boolean): number[] =>
    headers.flatMap((header, i) => (matches(header) ? [i] : []));
  const exact = positions((header) => squash(header) === squash(wanted));
  const [position, second] = exact.length > 0 ? exact : positions((header) => isNamedLike(header, wanted));
  if (position === undefined) {
    const hint =
      didYouMean(squash(wanted), headers.flatMap(namesOf)) ||
      ` Its columns are ${headers.filter(Boolean).slice(0, 30).map(quote).join(", ")}.`;
    throw new PolysealError("bad-input", `The file has no column ${quote(wanted)}.${hint}`);
  }
  if (second !== undefined)
    throw new PolysealError(
      "bad-input",
      `Columns ${position + 1} and ${second + 1} are both called ${quote(wanted)}. Rename one.`,
    );
  if (isPasswordHeader(headers[position] ?? ""))
    throw new PolysealError("bad-input", `${quote(wanted)} is a password column, which is never read.`);
  return position;
}

const YES = /^(true|yes|y|1|x|on|enabled|active|wahr|ja|vrai|oui|verdadero|s[ií])$/i;
const NO = /^(false|no|n|0|off|disabled|inactive|falsch|nein|faux|non|falso)$/i;
const OUT_OF_USE =
  /suspend|disabled|inactive|not active|deactivated|deprovisioned|archived|blocked|deleted|terminated|expired$/i;
/** Okta's and Google's words for an account that is, or is about to be, someone's. */
const IN_USE = /^(staged|provisioned|pending.*|recovery|password.expired|locked.out|never signed in)$/i;

/** Fails with `bad-input`. */
export function readYesOrNo(cell: string): boolean {
  if (YES.test(cell) || NO.test(cell)) return YES.test(cell);
  throw new PolysealError("bad-input", `${quote(cell)} is neither yes nor no.`);
}

function readStatus(cell: string): boolean {
  if (YES.test(cell) || IN_USE.test(cell)) return true;
  if (NO.test(cell) || OUT_OF_USE.test(cell)) return false;
  throw new PolysealError(
    "bad-input",
    `The status ${quote(cell)} does not say whether the account is in use. Write Active or Disabled, or rename the column.`,
  );
}

/** If the column says whether an account is in use, gives the test of a cell that is not empty. */
export function activityReader(header: string): ((cell: string) => boolean) | undefined {
  // "Enabled (MFA)" is about something else.
  if (/\((?!yes\/no\)|true\/false\))/i.test(header)) return undefined;
  // First, because "Block sign in (Yes/No) [accountEnabled]" means the opposite of its second name.
  if (isNamed(header, /^(block(ed)?(signin|credential)?|(is|account)?(suspended|disabled)|signinblocked)$/))
    return (cell) => !readYesOrNo(cell);
  if (isNamed(header, /^(is|account)?(enabled|active)$/)) return readYesOrNo;
  return isNamed(header, /^(account|user)?status$/) ? readStatus : undefined;
}
