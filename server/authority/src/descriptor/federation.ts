import { PolysealError, parseAuthorityName } from "@polyseal/primitives";
import { fetchDescriptor, type Partner, parseAddress, parseOrigin, printAddress } from "@polyseal/protocol";
import type { Authority } from "../authority.ts";
import { change } from "../change.ts";

/** The servers that this authority's web app talks to. */
export async function federationOf({ db }: Authority): Promise<{ partners: Partner[]; storage: string | null }> {
  const { storage } = await db.selectFrom("authority").select("storage").executeTakeFirstOrThrow();
  return { partners: await db.selectFrom("partners").selectAll().orderBy("name").execute(), storage };
}

/** Adds a running authority to the signed partner list. `mutual` says whether it lists this one too. */
export async function addPartner(authority: Authority, text: string): Promise<Partner & { mutual: boolean }> {
  const address = parseAddress(text);
  const { descriptor } = await fetchDescriptor(address);
  const partner = { name: descriptor.name, ...address };
  if (partner.name === authority.name)
    throw new PolysealError("bad-input", `${partner.name} is this authority's own name.`);
  await change(authority, async ({ trx, record }) => {
    record("partner", partner.name, printAddress(partner));
    const known = await trx.selectFrom("partners").selectAll().where("name", "=", partner.name).executeTakeFirst();
    if (known && known.fingerprint !== partner.fingerprint) {
      throw new PolysealError(
        "authority-changed",
        `${partner.name} is already a partner, under another signing key. Nothing was changed.`,
      );
    }
    await trx
      .insertInto("partners")
      .values(partner)
      .onConflict((conflict) => conflict.column("name").doUpdateSet(partner))
      .execute();
  });
  return { ...partner, mutual: descriptor.partners.some(({ fingerprint }) => fingerprint === authority.fingerprint) };
}

export function removePartner(authority: Authority, text: string): Promise<void> {
  const name = parseAuthorityName(text);
  return change(authority, async ({ trx, record }) => {
    record("unpartner", name);
    const { numDeletedRows } = await trx.deleteFrom("partners").where("name", "=", name).executeTakeFirst();
    if (numDeletedRows === 0n) throw new PolysealError("bad-input", `${name} is not a partner.`);
  });
}

export function setStorage(authority: Authority, url: string): Promise<void> {
  const storage = parseOrigin(url);
  return change(authority, async ({ trx, record }) => {
    await trx.updateTable("authority").set({ storage }).execute();
    record("set-storage", authority.name, storage);
  });
}
