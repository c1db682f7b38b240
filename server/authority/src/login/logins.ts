import { type GlobalId, PolysealError, parseGlobalId, quote } from "@polyseal/primitives";
import type { ProviderSettings } from "@polyseal/protocol";
import type { Authority } from "../authority.ts";
import type { Db } from "../schema.ts";
import { providerSetting } from "../settings/store.ts";
import type { Claims } from "./provider.ts";

export const HOUR = 3600_000;
const GOOGLE = "https://accounts.google.com";

const refusal = (message: string): PolysealError => new PolysealError("login-failed", message);

function verifiedAddress({ email, email_verified, xms_edov }: Claims): GlobalId {
  if (typeof email !== "string") throw refusal("The sign-in provider gave no e-mail address for you. Tell your admin.");
  // Entra ID has a claim of its own for this, and some providers send the word as text.
  if (![true, "true"].includes((email_verified ?? xms_edov) as string))
    throw refusal(
      `The sign-in provider has not verified the address ${quote(email)}. Verify it there, or tell your admin.`,
    );
  return parseGlobalId(email);
}

/** An account keeps the ID of its first sign-in, and an ID keeps its first account: addresses get reused. */
export async function identify(
  db: Db,
  { domains }: ProviderSettings,
  claims: Claims,
): Promise<{ person: GlobalId; email: GlobalId }> {
  const email = verifiedAddress(claims);
  const alias = await db.selectFrom("login_aliases").select("id").where("login", "=", email).executeTakeFirst();
  // Anyone can open a private Google account under a work address, and keep it after they leave. It has no `hd`.
  const isManaged = claims.iss !== GOOGLE || domains.includes(String(claims.hd));
  if (!alias && !(domains.includes(email.slice(email.lastIndexOf("@") + 1)) && isManaged))
    throw refusal(`${email} is not an account of this organisation. Sign in with another, or ask its admin.`);

  const logins = db.selectFrom("logins").select("person").where("issuer", "=", claims.iss);
  const pinned = await logins.where("subject", "=", claims.sub).executeTakeFirst();
  if (pinned) return { person: pinned.person, email };
  const person = alias?.id ?? email;
  if (await logins.where((eb) => eb.or([eb("person", "=", person), eb("email", "=", email)])).executeTakeFirst())
    throw refusal(
      `${person} belongs to another account at the sign-in provider. If yours was made anew, ask your admin to reset it.`,
    );
  return { person, email };
}

/** Holds for all of a person's devices, from their first sign-in with the provider. Fails with `login-required`. */
export async function requireFreshLogin({ name, url, now }: Authority, db: Db, person: GlobalId): Promise<void> {
  const last = await db
    .selectFrom("logins")
    .select("time")
    .where("person", "=", person)
    .orderBy("time", "desc")
    .executeTakeFirst();
  const provider = last && (await providerSetting.read(db));
  if (!last || !provider || now() < last.time + provider.hours * HOUR) return;
  throw new PolysealError(
    "login-required",
    `${name} needs you to sign in again. Do so in a browser, at ${url}/sign-in.`,
  );
}

export function loginProblems(db: Db): Promise<{ person: string; time: number; problem: string }[]> {
  return db
    .selectFrom("logins")
    .select(["person", "time", "problem"])
    .where("problem", "!=", "")
    .where((eb) =>
      eb.exists(eb.selectFrom("people").select("id").whereRef("id", "=", "person").where("active", "=", 1)),
    )
    .orderBy("time", "desc")
    .limit(200)
    .execute();
}
