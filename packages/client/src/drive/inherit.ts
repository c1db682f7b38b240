// What a new header may take over from a folder, or from the header before it.

import type { ResolvedPolicy } from "@polyseal/policy";
import { type Bytes, hasCode, PolysealError } from "@polyseal/primitives";
import { type Item, isFromRemovedDevice } from "./entries.ts";
import { checkKind, fetchItem, isOwn, type Link } from "./records.ts";

export interface AdoptOption {
  /** Keeps a policy though a device that has since been removed chose it. Show the person that policy first. */
  adopt?: boolean;
}

/** The item's policy, to seal to again. Whoever took a lost device may have chosen it, so that needs the person's word. */
export function inheritedPolicy(item: Item, { adopt }: AdoptOption): ResolvedPolicy | null {
  const policy = item.header.access?.policy ?? null;
  if (adopt || !policy || !isFromRemovedDevice(item)) return policy;
  throw new PolysealError(
    "needs-confirmation",
    `This ${item.kind} was last signed by a device that has since been removed, so its policy is not kept unasked. Give a policy.`,
  );
}

export interface Target {
  folder: Item;
  /** The personal key of its owner, if that is someone else. */
  alsoFor?: Bytes;
}

/** A folder that this person can add to. Storage judges a contributor's attributes. */
export async function targetOf(link: Link, id: string): Promise<Target> {
  const folder = await fetchItem(link, id);
  checkKind(folder, "folder");
  if (folder.trashed !== null) throw new PolysealError("not-found", "That folder is in the trash. Restore it first.");
  if (await isOwn(link, folder)) return { folder };
  const owner = folder.header.owner?.id;
  if (!folder.contributors?.policy)
    throw new PolysealError("no-access", `No access: only its owner, ${owner}, can add to this folder.`);
  if (isFromRemovedDevice(folder)) {
    throw new PolysealError(
      "no-access",
      `The folder was last signed by a device that has since been removed. Ask ${owner} to re-encrypt it, before you add to it.`,
    );
  }
  return { folder, alsoFor: folder.contributors.ownerKey };
}

/** Where a later header of an item goes if it is not being moved. It leaves a folder that its owner can no longer see. */
export async function stayingPut(
  link: Link,
  { header, kind }: Item,
): Promise<{ parent: string | null; alsoFor?: Bytes }> {
  const { parent } = header;
  // Only a file that is wrapped to two people is in someone else's folder.
  const isGuest = kind === "file" && header.stanzas.filter((stanza) => stanza.kind === "owner").length > 1;
  if (parent === null || !isGuest) return { parent };
  const folder = await fetchItem(link, parent).catch((error: unknown) =>
    hasCode(error, "not-found", "no-access") ? undefined : Promise.reject(error),
  );
  return folder?.contributors && !isFromRemovedDevice(folder)
    ? { parent, alsoFor: folder.contributors.ownerKey }
    : { parent: null };
}
