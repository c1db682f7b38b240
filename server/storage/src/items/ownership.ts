import { PolysealError } from "@polyseal/primitives";
import { sameAccount } from "@polyseal/protocol";
import type { Selectable } from "kysely";
import { type Caller, ownerColumns } from "../gate/callers.ts";
import type { Db, Tables } from "../schema.ts";

export type Item = Selectable<Tables["items"]>;

export const isOwner = ({ account }: Caller, { owner_id, owner_home }: Item): boolean =>
  sameAccount(account, { id: owner_id, home: owner_home });

export const findItem = (db: Db, id: string): Promise<Item | undefined> =>
  db.selectFrom("items").selectAll().where("id", "=", id).executeTakeFirst();

const notYours = (): PolysealError => new PolysealError("not-found", "You own no such file or folder.");

export async function ownItem(db: Db, caller: Caller, id: string): Promise<Item> {
  const item = await findItem(db, id);
  if (!item || !isOwner(caller, item)) throw notYours();
  return item;
}

/** Fails with `not-found` unless every one of them is the caller's. */
export async function checkOwned(db: Db, caller: Caller, ids: readonly string[]): Promise<void> {
  const owned = await db
    .selectFrom("items")
    .select("id")
    .where("id", "in", ids)
    .where((eb) => eb.and(ownerColumns(caller)))
    .execute();
  if (owned.length < new Set(ids).size) throw notYours();
}
