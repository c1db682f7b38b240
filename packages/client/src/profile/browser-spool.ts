// Chromium copies a request's bytes several times, and once more for a service worker. It sends a file straight from the disk.
// A `Blob` in memory would go as fast, but a service worker holds on to each one, so memory would grow with the upload.

import { type Bytes, randomBytes, recycle, toHex } from "@polyseal/primitives";
import { type Spooled, useSpool } from "./spool.ts";

/** This is the part of a worker's access to a file that is used here. TypeScript cannot load its library beside the DOM's. */
interface Access {
  write(bytes: Bytes): number;
  close(): void;
}
type FileHandle = FileSystemFileHandle & { createSyncAccessHandle(): Promise<Access> };

/** A piece of this age was left by a tab that closed. If an upload still wants it, that upload makes it again. */
const ABANDONED_AFTER = 60 * 60_000;

const openFolder = async (options?: FileSystemGetDirectoryOptions): Promise<FileSystemDirectoryHandle> =>
  (await navigator.storage.getDirectory()).getDirectoryHandle("upload-pieces", options);

async function remove(name: string): Promise<void> {
  await openFolder()
    .then((folder) => folder.removeEntry(name))
    .catch(() => undefined);
}

async function create(name: string): Promise<[FileHandle, Access]> {
  const folder = await openFolder({ create: true });
  const handle = (await folder.getFileHandle(name, { create: true })) as FileHandle;
  return [handle, await handle.createSyncAccessHandle()];
}

/** A full disk gives a short write in some browsers, and an error in others. */
function isWritten(access: Access, part: Bytes): boolean {
  try {
    return access.write(part) === part.length;
  } catch {
    return false;
  }
}

async function store(name: string, parts: AsyncIterable<Bytes>): Promise<File | undefined> {
  // A private window may have no file system.
  const [handle, access] = await create(name).catch(() => []);
  if (!handle || !access) return undefined;
  try {
    for await (const part of parts) {
      if (!isWritten(access, part)) return undefined;
      recycle(part);
    }
  } finally {
    access.close();
  }
  return handle.getFile().catch(() => undefined);
}

/** Each piece has a file of its own, so nothing is ever written to one that a request may be reading. */
async function spool(parts: AsyncIterable<Bytes>): Promise<Spooled | undefined> {
  const name = `${Date.now()}-${toHex(randomBytes(8))}`;
  let file: File | undefined;
  try {
    file = await store(name, parts);
    return file && { file, remove: () => remove(name) };
  } finally {
    if (!file) await remove(name);
  }
}

async function removeEach(isUnwanted: (name: string) => boolean): Promise<void> {
  const names: string[] = [];
  for await (const name of (await openFolder()).keys()) names.push(name);
  for (const name of names.filter(isUnwanted)) await remove(name);
}

const isAbandoned = (name: string): boolean => Date.now() - Number.parseInt(name, 10) > ABANDONED_AFTER;

/** Removes every piece. It never fails, and there may be no spool at all. */
export const emptySpool = (): Promise<void> => removeEach(() => true).catch(() => undefined);

/** Has the pieces of large uploads wait in the origin's private file system from now on. A browser's worker calls this once. */
export function spoolUploads(): void {
  useSpool(spool);
  // The sweep waits, so that it takes nothing from the first screen.
  setTimeout(() => void removeEach(isAbandoned).catch(() => undefined), 5000);
}
