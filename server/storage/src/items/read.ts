import { PolysealError } from "@polyseal/primitives";
import { type StoredItem, sameAccount } from "@polyseal/protocol";
import { sql } from "kysely";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import type { Storage } from "../storage.ts";

const PAGE_ITEMS = 250;
const PAGE_BYTES = 8 * 1024 * 1024;

export interface Page {
  items: StoredItem[];
  next: number | null;
}

/** The caller's own items, and those whose policy their credentials satisfy. Newest first. */
export async function listItems(
  { db, policies }: Storage,
  caller: Caller,
  before = Number.MAX_SAFE_INTEGER,
): Promise<Page> {
  const admitting = JSON.stringify(await policies.admitting(caller.holds));
  const newest = db
    .selectFrom("items")
    .innerJoin("versions", (join) => join.onRef("item", "=", "id").onRef("versions.version", "=", "items.version"));
  const candidates = await newest
    .select(["position", sql<number>`length(header)`.as("bytes")])
    .where("position", "<", before)
    .where((eb) =>
      eb.or([eb.and(ownerColumns(caller)), sql<boolean>`policy in (select value from json_each(${admitting}))`]),
    )
    .orderBy("position", "desc")
    .limit(PAGE_ITEMS + 1)
    .execute();

  let bytes = 0;
  const positions = candidates
    .slice(0, PAGE_ITEMS)
    .filter((row) => {
      bytes += row.bytes;
      return bytes <= PAGE_BYTES;
    })
    .map(({ position }) => position);
  const items = await newest
    .select(["id", "kind", "header", "seal", "stored"])
    .where("position", "in", positions)
    .orderBy("position", "desc")
    .execute();
  return { items, next: positions.length < candidates.length ? (positions.at(-1) ?? null) : null };
}

/**
 * One version of an item, by default the newest. The newest policy gates every version. Someone who has the id but
 * does not qualify is told the policy, so that they can see what they lack. A private item looks like no item.
 */
export async function readItem(
  storage: Storage,
  caller: Caller,
  id: string,
  version?: number,
): Promise<StoredItem & { blob: string | null; size: number }> {
  const { db, policies } = storage;
  const item = await db.selectFrom("items").selectAll().where("id", "=", id).executeTakeFirst();
  const isOwner = item !== undefined && sameAccount(caller.account, { id: item.owner_id, home: item.owner_home });
  if (!item || !(isOwner || item.policy)) {
    throw new PolysealError(
      "not-found",
      "Storage has no such file for you. The link may be wrong, or the file is private.",
    );
  }
  if (!isOwner && item.policy && !(await policies.admits(item.policy, caller.holds))) {
    throw new PolysealError("no-access", "Your attributes do not meet this file's policy.", {
      policy: await policies.read(item.policy),
    });
  }
  const row = await db
    .selectFrom("versions")
    .select(["header", "seal", "stored", "blob", "size"])
    .where("item", "=", id)
    .where("version", "=", version ?? item.version)
    .executeTakeFirst();
  if (!row) throw new PolysealError("not-found", `The file has no version ${version}. Its newest is ${item.version}.`);
  return { id, kind: item.kind, ...row };
}
