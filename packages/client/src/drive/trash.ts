// What storage does on the owner's word alone, with no new header: the trash, and the last day of sharing.

import { PolysealError, toPolysealError } from "@polyseal/primitives";
import { MAX_IDS_PER_REQUEST, sameAccount, storageRoutes } from "@polyseal/protocol";
import type { Item } from "./entries.ts";
import { checkExpiry } from "./outgoing.ts";
import { descendantsOf, fetchOwn, type Link } from "./records.ts";
import { persist } from "./upload.ts";

/**
 * The ids of these items, each followed by those of its owner's items below it that `takes` accepts. A damaged record
 * says nothing that can be trusted, so it stands for itself alone, and storage judges whose it is.
 */
async function withDescendants(
  link: Link,
  ids: readonly string[],
  takes: (item: Item, top: Item) => boolean,
): Promise<string[]> {
  const all = new Set<string>();
  for (const id of ids) {
    const top = await fetchOwn(link, id).catch((error: unknown) =>
      toPolysealError(error).kind === "damaged" ? undefined : Promise.reject(error),
    );
    all.add(id);
    if (!top) continue;
    const taken = new Set([id]);
    for (const item of (await descendantsOf(link, top, "all")).items) {
      const { owner, parent } = item.header;
      if (!sameAccount(owner, top.header.owner) || !taken.has(parent ?? "") || !takes(item, top)) continue;
      taken.add(item.id);
      all.add(item.id);
    }
  }
  return [...all];
}

async function inBatches(ids: string[], send: (ids: string[]) => Promise<unknown>): Promise<string[]> {
  for (let at = 0; at < ids.length; at += MAX_IDS_PER_REQUEST)
    await persist(() => send(ids.slice(at, at + MAX_IDS_PER_REQUEST)));
  return ids;
}

/** What was thrown away by itself, before its folder, is an item of its own in the trash. */
const wentWith = (item: Item, top: Item): boolean =>
  item.trashed !== null && top.trashed !== null && item.trashed >= top.trashed;

export async function moveToTrash(link: Link, ids: readonly string[]): Promise<string[]> {
  const all = await withDescendants(link, ids, ({ trashed }) => trashed === null);
  return inBatches(all, (batch) => link.storage.call(storageRoutes.trash, { ids: batch }));
}

export async function restoreFromTrash(link: Link, ids: readonly string[]): Promise<string[]> {
  // A folder comes back last, so that a break leaves it in the trash, where it can be tried again.
  const all = (await withDescendants(link, ids, wentWith)).reverse();
  return inBatches(all, (batch) => link.storage.call(storageRoutes.restore, { ids: batch }));
}

export async function purge(link: Link, ids: readonly string[]): Promise<string[]> {
  for (const id of ids) {
    if ((await link.storage.call(storageRoutes.item, { id })).trashed === null)
      throw new PolysealError("usage", "Only what is in the trash can be deleted for good.");
  }
  const all = (await withDescendants(link, ids, wentWith)).reverse();
  return inBatches(all, (batch) => link.storage.call(storageRoutes.purge, { ids: batch }));
}

export async function setExpiry(link: Link, ids: readonly string[], expires: number | null): Promise<string[]> {
  checkExpiry(expires, link.device.now());
  const all = await withDescendants(link, ids, () => true);
  return inBatches(all, (batch) => link.storage.call(storageRoutes.setExpiry, { ids: batch, expires }));
}
