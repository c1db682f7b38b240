import {
  type Bytes,
  type GlobalId,
  globalIdSchema,
  hash,
  PolysealError,
  parseGlobalId,
  randomBytes,
} from "@polyseal/primitives";
import { invitationLink } from "@polyseal/protocol";
import type { Authority } from "../authority.ts";
import { requireConfirmed } from "../backup/confirm.ts";
import { transact } from "../change.ts";
import { addPerson, knownPerson, requireActive } from "../people/people.ts";
import type { Db, Tables } from "../schema.ts";

const LIFETIME = 14 * 24 * 3600_000;

const hashOf = (secret: Bytes): Bytes => hash("invitation", secret);

/** A one-time link, good for 14 days. Adds the person if they are new. Only the secret's hash is stored. */
export async function invite(authority: Authority, person: string, options: { admin?: boolean } = {}): Promise<string> {
  const id = parseGlobalId(person);
  const secret = randomBytes(32);
  await transact(authority, async ({ trx, record }) => {
    await addPerson(trx, id);
    await requireActive(authority, trx, id);
    if (options.admin) await trx.updateTable("people").set({ admin: 1 }).where("id", "=", id).execute();
    const row = {
      secret_hash: hashOf(secret),
      person: id,
      inviter: authority.actor,
      expires: authority.now() + LIFETIME,
      spent: null,
    };
    await trx.insertInto("invitations").values(row).execute();
    record("invite", id, options.admin ? "as an admin" : "");
  });
  return invitationLink({ url: authority.url, fingerprint: authority.fingerprint, secret });
}

/** An admin's invitations end with their standing, or with the loss of a device on which a thief may have made them. */
async function isWithdrawn(db: Db, { inviter, expires }: Tables["invitations"]): Promise<boolean> {
  const id = globalIdSchema.safeParse(inviter).data;
  if (!id) return false;
  const { active, admin } = await knownPerson(db, id);
  const lost = await db
    .selectFrom("devices")
    .select("id")
    .where("person", "=", id)
    .where("removed", ">=", expires - LIFETIME)
    .execute();
  return !active || !admin || lost.length > 0;
}

/** Whom a usable invitation is for. */
export async function inviteeOf(authority: Authority, db: Db, secret: Bytes): Promise<GlobalId> {
  const row = await db
    .selectFrom("invitations")
    .selectAll()
    .where("secret_hash", "=", hashOf(secret))
    .executeTakeFirst();
  const advice = `Ask ${authority.name} for a new one.`;
  if (!row)
    throw new PolysealError(
      "invitation-unknown",
      `${authority.name} does not know this invitation. Check the link, or ask for a new one.`,
    );
  if (row.spent !== null)
    throw new PolysealError(
      "invitation-spent",
      `This invitation has already been used, and works only once. ${advice}`,
    );
  if (row.expires <= authority.now())
    throw new PolysealError("invitation-expired", `This invitation has expired. ${advice}`);
  if (await isWithdrawn(db, row))
    throw new PolysealError("invitation-expired", `This invitation was withdrawn. ${advice}`);
  await requireConfirmed(authority, db);
  await requireActive(authority, db, row.person);
  return row.person;
}

/** Call inside a transaction, so that it works once even when sent twice at the same moment. */
export async function spendInvitation(authority: Authority, trx: Db, secret: Bytes): Promise<GlobalId> {
  const id = await inviteeOf(authority, trx, secret);
  await trx
    .updateTable("invitations")
    .set({ spent: authority.now() })
    .where("secret_hash", "=", hashOf(secret))
    .execute();
  return id;
}
