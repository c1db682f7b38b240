import { type Bytes, PolysealError, present, toPolysealError } from "@polyseal/primitives";
import { MAX_FOLDER_DEPTH, type StoredItem, storageRoutes, type VerifiedItem } from "@polyseal/protocol";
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

/** A listing with what downloads need, which stays inside the SDK. */
export interface OpenListing extends Listing {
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

/** An item is in a folder only if the folder's owner signed it. Anyone can name someone else's folder as a parent. */
function foldersOf(entry: Entry, byId: ReadonlyMap<string, Entry>): ListedEntry["folders"] {
  const folders: ListedEntry["folders"] = [];
  for (let parent = byId.get(entry.parent ?? ""); parent?.kind === "folder"; parent = byId.get(parent.parent ?? "")) {
    if (parent.sender.id !== entry.sender.id || parent.sender.vouchedBy !== entry.sender.vouchedBy) break;
    // Folders that hold each other would show nowhere, so they go at the top.
    if (folders.length === MAX_FOLDER_DEPTH) return [];
    folders.unshift({ id: parent.id, name: parent.name });
  }
  return folders;
}

/** Everything that storage shows this person. It fetches the keys for each file, so that they are here for later. */
export async function list(device: Device, storage: StorageConnection): Promise<OpenListing> {
  const revisions = new Revisions(device.store);
  const checkRevision = await revisions.checker();
  const stored = await fetchAll(storage);
  const keyring = await device.keyring();
  const unreadable: Unreadable[] = [];
  const refuse = (id: string, { code, message }: PolysealError): void => void unreadable.push({ id, code, message });

  const verified: { item: VerifiedItem; at: number }[] = [];
  for (const record of stored) {
    try {
      const item = await verifyStored(keyring, record, record.id);
      checkRevision(item.id, item.header);
      verified.push({ item, at: record.stored });
    } catch (error) {
      refuse(record.id, toPolysealError(error));
    }
  }
  await revisions.note(verified.map(({ item }) => item));

  const results = await unlockAll(
    device,
    verified.map(({ item }) => item.header),
    storage.problems,
  );
  const byId = new Map<string, Entry>();
  const opened: OpenListing["opened"] = new Map();
  verified.forEach(({ item, at }, i) => {
    const result = present(results[i]);
    if (result instanceof PolysealError) {
      refuse(item.id, result);
    } else {
      byId.set(item.id, entryOf(keyring, item, result, at));
      opened.set(item.id, { item, fileKey: result.fileKey });
    }
  });
  return {
    entries: [...byId.values()].map((entry) => ({ ...entry, folders: foldersOf(entry, byId) })),
    unreadable,
    opened,
  };
}
