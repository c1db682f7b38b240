import { openContent, type SealedFile, sealedForm } from "@polyseal/envelope";
import type { ResolvedPolicy } from "@polyseal/policy";
import { type Bytes, hasCode, PolysealError, present } from "@polyseal/primitives";
import { layoutOf, storageRoutes, type VerifiedItem } from "@polyseal/protocol";
import type { Device } from "../device.ts";
import { noAccess } from "../sealing/no-access.ts";
import { unlockOne } from "../sealing/unlock.ts";
import { type Entry, entryOf, type Unreadable, verifyStored } from "./entries.ts";
import { list, unreadableOf } from "./list.ts";
import { Revisions } from "./revisions.ts";
import type { StorageConnection } from "./storage.ts";

export interface ReadOptions {
  /** Gives the `.pseal` form, and not the content. */
  sealed?: boolean;
  signal?: AbortSignal;
}

/** A verified and unlocked item in storage. None of a file's content is fetched until it is read. */
export interface StoredEntry {
  entry: Entry;
  /** Errors in mid-stream if the file is damaged or the connection breaks. Keep nothing until it has ended. */
  read(options?: ReadOptions): ReadableStream<Bytes>;
}

export interface FolderContents {
  /** Everything below the folder. `within` holds the ids of the folders between it and the item. */
  items: (StoredEntry & { within: string[] })[];
  /** What is below the folder, and not for this device's keys. Any other failure there fails the whole call. */
  unreadable: Unreadable[];
}

function storedEntry(
  storage: StorageConnection,
  entry: Entry,
  { id, header, seal }: VerifiedItem,
  fileKey: Bytes,
): StoredEntry {
  return {
    entry,
    read({ sealed, signal } = {}) {
      if (!seal) throw new PolysealError("bad-input", "A folder has no content of its own.");
      const file: SealedFile = {
        header,
        seal,
        blob: storage.blob(id, header.version, layoutOf(seal.length).blobSize, signal),
      };
      return sealed ? sealedForm(file) : openContent(file, fileKey);
    },
  };
}

/** The signed record of an item, by default of its newest version. */
export async function fetchItem(
  device: Device,
  storage: StorageConnection,
  id: string,
  version?: number,
): Promise<VerifiedItem & { stored: number }> {
  const revisions = new Revisions(device.store);
  const checkRevision = await revisions.checker();
  const record = await storage.call(storageRoutes.item, { id, version }).catch(async (error: unknown) => {
    // The policy here has passed its schema, and is storage's word. It is used only to tell the person what they lack.
    const policy = hasCode(error, "no-access") && (error.details.policy as ResolvedPolicy | undefined);
    throw policy ? noAccess(await device.keyring(), policy) : error;
  });
  const item = await verifyStored(await device.keyring(), record, id);
  if (version === undefined) checkRevision(id, item.header);
  else if (item.header.version !== version)
    throw new PolysealError("wrong-file", `Storage sent another version than version ${version}.`);
  await revisions.note([item]);
  return { ...item, stored: record.stored };
}

export async function get(
  device: Device,
  storage: StorageConnection,
  id: string,
  version?: number,
): Promise<StoredEntry> {
  const item = await fetchItem(device, storage, id, version);
  const unlocked = await unlockOne(device, item.header, storage.problems);
  return storedEntry(storage, entryOf(await device.keyring(), item, unlocked, item.stored), item, unlocked.fileKey);
}

export async function folderContents(device: Device, storage: StorageConnection, id: string): Promise<FolderContents> {
  const { entries, opened, failures } = await list(device, storage);
  const missing = failures.filter(({ within }) => within.includes(id));
  const fatal = missing.find(({ error }) => error.code !== "no-access");
  if (fatal)
    throw new PolysealError(fatal.error.code, `The folder's item ${fatal.id} cannot be read. ${fatal.error.message}`);
  const items = entries.toReversed().flatMap((entry) => {
    const ids = entry.folders.map((folder) => folder.id);
    if (!ids.includes(id)) return [];
    const { item, fileKey } = present(opened.get(entry.id));
    return [{ ...storedEntry(storage, entry, item, fileKey), within: ids.slice(ids.indexOf(id) + 1) }];
  });
  return { items, unreadable: missing.map(unreadableOf) };
}
