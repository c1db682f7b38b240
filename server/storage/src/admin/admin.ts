import { MEMBER_TOKEN, print } from "@polyseal/policy";
import { type Bytes, PolysealError } from "@polyseal/primitives";
import {
  CLOCK_SKEW,
  type StorageAdminInput,
  type StorageAdminOutput,
  type Warrant,
  warrantStatement,
} from "@polyseal/protocol";
import { sql } from "kysely";
import { organisationQuotaOf, usedByOrganisation } from "../accounts/accounts.ts";
import type { Caller } from "../gate/callers.ts";
import { deleteItems } from "../items/trash.ts";
import { endRequest } from "../requests/requests.ts";
import type { Owned } from "../schema.ts";
import type { Storage } from "../storage.ts";
import { discardUpload } from "../uploads/uploads.ts";

const PAGE = 100;
const DELETE_BATCH = 1000;

const notAdmin = (fault: string): PolysealError =>
  new PolysealError("not-admin", `Storage does not take you for an admin: your organisation's warrant ${fault}.`);

/** Only the organisation's own signature makes someone its admin, for one action, on one device, and not for long. */
async function checkWarrant(
  storage: Storage,
  caller: Caller,
  signed: Bytes,
  action: Warrant["action"],
): Promise<Warrant> {
  const { authority } = warrantStatement.readUnverified(signed);
  const descriptor = storage.authorities.descriptors.get(authority);
  if (!descriptor || !caller.holds({ authority, token: MEMBER_TOKEN }))
    throw notAdmin("is from one of which you are no member here");
  const warrant = await warrantStatement.verify(signed, descriptor.signingKey);
  if (warrant.device !== caller.device) throw notAdmin("is for another device");
  if (warrant.action !== action) throw notAdmin("is for another action");
  if (Math.abs(storage.now() - warrant.issued) > CLOCK_SKEW)
    throw notAdmin("has expired, or a server's clock is wrong");
  return warrant;
}

function leaverIn({ authority, person }: Warrant): Owned {
  if (!person) throw notAdmin("names nobody");
  return { owner_id: person, owner_home: authority };
}

/** The accounts whose home the organisation is, the largest first. */
export async function organisationUsage(
  storage: Storage,
  caller: Caller,
  { warrant, offset = 0, search = "" }: StorageAdminInput<"usage">,
): Promise<StorageAdminOutput<"usage">> {
  const { db, limits } = storage;
  const { authority } = await checkWarrant(storage, caller, warrant, "usage");
  // An ID is printable ASCII, so anything else in the search is made to match nothing.
  const pattern = `%${search
    .toLowerCase()
    .replace(/[^ -~]/g, "\n")
    .replace(/[\\%_]/g, "\\$&")}%`;
  const accounts = db
    .selectFrom("accounts")
    .where("owner_home", "=", authority)
    .where("used", ">", 0)
    .where(sql<boolean>`owner_id like ${pattern} escape '\\'`);
  const { total } = await accounts.select((eb) => eb.fn.countAll<number>().as("total")).executeTakeFirstOrThrow();
  return {
    used: await usedByOrganisation(db, authority),
    quota: organisationQuotaOf(storage, authority) ?? null,
    accountQuota: limits.quota,
    total,
    accounts: await accounts
      .select(["owner_id as id", "used"])
      .orderBy("used", "desc")
      .orderBy("owner_id")
      .limit(PAGE)
      .offset(offset)
      .execute(),
  };
}

/** What storage itself knows of each item, newest first. It gives no header, so an admin gets no more than that. */
export async function leaversFiles(
  storage: Storage,
  caller: Caller,
  { warrant, before = Number.MAX_SAFE_INTEGER }: StorageAdminInput<"files">,
): Promise<StorageAdminOutput<"files">> {
  const owner = leaverIn(await checkWarrant(storage, caller, warrant, "files"));
  const rows = await storage.db
    .selectFrom("items")
    .select(["id", "kind", "position", "policy", "trashed", "version as versions"])
    .select(sql<number>`(select sum(size + header_size) from versions where item = items.id)`.as("size"))
    .select(sql<number>`(select max(stored) from versions where item = items.id)`.as("stored"))
    .where((eb) => eb.and(owner))
    .where("position", "<", before)
    .orderBy("position", "desc")
    .limit(PAGE + 1)
    .execute();
  const page = rows.slice(0, PAGE);
  const policies = new Map<string | null, string | null>();
  for (const id of new Set(page.map(({ policy }) => policy))) {
    const policy = id && (await storage.policies.read(id));
    policies.set(id, policy ? print(policy) : null);
  }
  return {
    items: page.map((row) => ({ ...row, policy: policies.get(row.policy) ?? null })),
    next: rows.length > PAGE ? (page.at(-1)?.position ?? null) : null,
  };
}

/** Deletes the items named. With none named, it ends the account's requests and uploads, and deletes a batch of the rest. */
export async function deleteLeaversFiles(
  storage: Storage,
  caller: Caller,
  { warrant, ids }: StorageAdminInput<"delete">,
): Promise<StorageAdminOutput<"delete">> {
  const { db, log } = storage;
  const owner = leaverIn(await checkWarrant(storage, caller, warrant, "delete"));
  if (!ids) {
    for (const { id } of await db
      .selectFrom("requests")
      .select("id")
      .where((eb) => eb.and(owner))
      .execute())
      await endRequest(storage, owner, id);
    for (const upload of await db
      .selectFrom("uploads")
      .selectAll()
      .where((eb) => eb.and(owner))
      .execute())
      await discardUpload(storage, upload);
  }
  const deleted = await deleteItems(storage, owner, ids, (own) =>
    ids ? own : own.orderBy("position", "desc").limit(DELETE_BATCH),
  );
  log.info(
    { admin: caller.account.id, leaver: owner.owner_id, home: owner.owner_home, deleted },
    "an admin deleted files",
  );
  return { deleted, more: !ids && deleted === DELETE_BATCH };
}
