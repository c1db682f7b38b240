import { type Bytes, PolysealError, present, toPolysealError } from "@polyseal/primitives";
import {
  decodeHeader,
  type HeaderFields,
  MAX_FOLDER_DEPTH,
  type StoredItem,
  sameAccount,
  storageRoutes,
  type VerifiedItem,
} from "@polyseal/protocol";
import type { Device } from "../device.ts";
import { unlockAll } from "../sealing/unlock.ts";
import { type Entry, entryOf, type Unreadable, verifyStored } from "./entries.ts";
import { Revisions } from "./revisions.ts";
import type { StorageConnection } from "./storage.ts";

export interface ListedEntry extends Entry {
  /** The folders that hold it, from the top, as far as this person can see them. */
  folders: { id: string; name: string }[];
}

export interface Listing {
  /** Newest first. */
  entries: ListedEntry[];
  unreadable: Unreadable[];
}

interface Failure {
  id: string;
  error: PolysealError;
  /** The folders that it is in, or says that it is in. */
  within: string[];
}

export const unreadableOf = ({ id, error: { code, message } }: Failure): Unreadable => ({ id, code, message });

/** A listing with what downloads need, which stays inside the SDK. */
export interface OpenListing {
  entries: ListedEntry[];
  failures: Failure[];
  opened: Map<string, { item: VerifiedItem; fileKey: Bytes }>;
}

async function fetchAll(storage: StorageConnection): Promise<StoredItem[]> {
  const items = new Map<string, StoredItem>();
  for (let before: number | undefined; ; ) {
    const page = await storage.call(storageRoutes.list, { before });
    for (const item of page.items) if (!items.has(item.id)) items.set(item.id, item);
    if (page.next === null) return [...items.values()];
    if (page.items.length === 0 || page.next >= (before ?? Number.POSITIVE_INFINITY)) {
      throw new PolysealError("bad-response", "Storage's list of files goes round in a circle.");
    }
    before = page.next;
  }
}

type Placement = Pick<HeaderFields, "owner" | "parent">;

/**
 * The folders above an item, from the top. An item is in a folder only if the folder's owner signed it: anyone can name
 * someone else's folder as a parent.
 */
function foldersAbove({ owner, parent }: Placement, folders: ReadonlyMap<string, Placement>): string[] {
  const ids: string[] = [];
  for (
    let id = parent;
    id !== null && sameAccount(owner, folders.get(id)?.owner ?? null);
    id = present(folders.get(id)).parent
  ) {
    // Folders that hold each other would show nowhere, so they go at the top.
    if (ids.length === MAX_FOLDER_DEPTH) return [];
    ids.unshift(id);
  }
  return ids;
}

/** Where a record that failed its checks says it belongs. It is used only to fail that folder's download. */
function claimedPlacement({ header }: StoredItem): Placement {
  try {
    return decodeHeader(header);
  } catch {
    return { owner: null, parent: null };
  }
}

/** Everything that storage shows this person. It fetches the keys for each file, so that they are here for later. */
export async function list(device: Device, storage: StorageConnection): Promise<OpenListing> {
  const revisions = new Revisions(device.store);
  const checkRevision = await revisions.checker();
  const stored = await fetchAll(storage);
  const keyring = await device.keyring();
  const failed: { id: string; error: PolysealError; placement: Placement }[] = [];

  const verified: (VerifiedItem & { stored: number })[] = [];
  for (const record of stored) {
    try {
      const item = await verifyStored(keyring, record, record.id);
      checkRevision(item.id, item.header);
      verified.push({ ...item, stored: record.stored });
    } catch (error) {
      failed.push({ id: record.id, error: toPolysealError(error), placement: claimedPlacement(record) });
    }
  }
  await revisions.note(verified);

  const results = await unlockAll(
    device,
    verified.map(({ header }) => header),
    storage.problems,
  );
  const entries = new Map<string, Entry>();
  const opened: OpenListing["opened"] = new Map();
  verified.forEach((item, i) => {
    const result = present(results[i]);
    if (result instanceof PolysealError) {
      failed.push({ id: item.id, error: result, placement: item.header });
    } else {
      entries.set(item.id, entryOf(keyring, item, result, item.stored));
      opened.set(item.id, { item, fileKey: result.fileKey });
    }
  });

  const folders = new Map(verified.filter(({ kind }) => kind === "folder").map(({ id, header }) => [id, header]));
  const readableFolders = new Map([...folders].filter(([id]) => entries.has(id)));
  const named = (id: string): { id: string; name: string } => ({ id, name: present(entries.get(id)).name });
  return {
    entries: [...entries.values()].map((entry) => ({
      ...entry,
      folders: foldersAbove(present(opened.get(entry.id)).item.header, readableFolders).map(named),
    })),
    failures: failed.map(({ id, error, placement }) => ({ id, error, within: foldersAbove(placement, folders) })),
    opened,
  };
}
