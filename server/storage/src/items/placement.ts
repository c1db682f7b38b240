import { PolysealError } from "@polyseal/primitives";
import { MAX_FOLDER_DEPTH, type VerifiedItem } from "@polyseal/protocol";
import type { Caller } from "../gate/callers.ts";
import { Policies } from "../gate/policies.ts";
import type { Db } from "../schema.ts";
import type { Storage } from "../storage.ts";
import { findItem, type Item, isOwner } from "./ownership.ts";

/** The columns that follow an item's newest header. */
export type Placement = Pick<Item, "parent" | "host_id" | "host_home" | "policy" | "contributors">;

export const NOWHERE = { parent: null, host_id: null, host_home: null };

/** The levels of folders from this one down, itself included. */
async function heightOf(trx: Db, id: string): Promise<number> {
  const { height } = await trx
    .withRecursive("below(id, level)", (db) =>
      db
        .selectNoFrom((eb) => [eb.cast<string>(eb.val(id), "text").as("id"), eb.lit<number>(1).as("level")])
        .unionAll(
          db
            .selectFrom("items")
            .innerJoin("below", "below.id", "items.parent")
            .where("kind", "=", "folder")
            .select((eb) => ["items.id", eb("level", "+", eb.lit(1)).as("level")]),
        ),
    )
    .selectFrom("below")
    .select((eb) => eb.fn.max<number>("level").as("height"))
    .executeTakeFirstOrThrow();
  return height;
}

async function checkNesting(trx: Db, id: string, parent: Item): Promise<void> {
  let depth = await heightOf(trx, id);
  for (
    let above: Item | undefined = parent;
    above;
    above = above.parent ? await findItem(trx, above.parent) : undefined
  ) {
    if (above.id === id) throw new PolysealError("bad-input", "A folder cannot go inside itself.");
    if (++depth > MAX_FOLDER_DEPTH)
      throw new PolysealError("limit-exceeded", `Folders nest deeper than the limit of ${MAX_FOLDER_DEPTH}.`);
  }
}

async function mayContribute({ policies }: Storage, trx: Db, { holds }: Caller, folder: Item): Promise<boolean> {
  const { policy, contributors } = folder;
  if (!policy || !contributors) return false;
  return (await policies.admits(policy, holds, trx)) && policies.admits(contributors, holds, trx);
}

async function placeIn(
  storage: Storage,
  trx: Db,
  caller: Caller,
  { id, kind, header }: VerifiedItem,
): Promise<Omit<Placement, "policy" | "contributors">> {
  if (header.parent === null) return NOWHERE;
  const parent = await findItem(trx, header.parent);
  if (parent?.kind === "folder" && parent.trashed === null) {
    if (isOwner(caller, parent)) {
      if (kind === "folder") await checkNesting(trx, id, parent);
      return { ...NOWHERE, parent: parent.id };
    }
    if (kind === "file" && (await mayContribute(storage, trx, caller, parent)))
      return { parent: parent.id, host_id: parent.owner_id, host_home: parent.owner_home };
  }
  throw new PolysealError("not-found", "You have no such folder to add to.");
}

/** Where a new header puts its item, and for whom. Staying in a folder needs no right to add to it. */
export async function placementOf(
  storage: Storage,
  trx: Db,
  caller: Caller,
  item: VerifiedItem,
  last: Item | undefined,
): Promise<Placement> {
  const { header, contributors } = item;
  const { parent, host_id, host_home } =
    header.parent !== null && last?.parent === header.parent ? last : await placeIn(storage, trx, caller, item);
  return {
    parent,
    host_id,
    host_home,
    policy: header.access && (await Policies.save(trx, header.access.policy)),
    contributors: contributors?.policy ? await Policies.save(trx, contributors.policy) : null,
  };
}
