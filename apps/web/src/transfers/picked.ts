import { PolysealError } from "@polyseal/client";

/** A file or a folder that the person has chosen. It can cross to the worker as it is. */
export type Picked = File | { name: string; children: Picked[] };

export const filesIn = (items: readonly Picked[]): File[] =>
  items.flatMap((item) => (item instanceof File ? [item] : filesIn(item.children)));

export const sizeOf = (items: readonly Picked[]): number => filesIn(items).reduce((total, { size }) => total + size, 0);

/**
 * What Finder and Explorer keep, unseen, in a folder. These hold the names and pictures of files that were once there,
 * so they stay behind when their folder is chosen.
 */
const isDesktopIndex = ({ name }: { name: string }): boolean => /^(\.DS_Store|Thumbs\.db)$/i.test(name);

/** The folder that a folder picker's files came from. A browser tells it nothing of empty folders. */
export function treeOf(files: readonly File[]): Picked[] {
  const folders = new Map<string, Picked[]>([["", []]]);
  const childrenAt = (names: string[]): Picked[] => {
    const known = folders.get(names.join("/"));
    if (known) return known;
    const children: Picked[] = [];
    childrenAt(names.slice(0, -1)).push({ name: names.at(-1) ?? "", children });
    folders.set(names.join("/"), children);
    return children;
  };
  for (const file of files) {
    const siblings = childrenAt(file.webkitRelativePath.split("/").slice(0, -1));
    if (!isDesktopIndex(file)) siblings.push(file);
  }
  return childrenAt([]);
}

async function entriesIn(directory: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const [reader, all] = [directory.createReader(), [] as FileSystemEntry[]];
  // Each call gives 100 entries at most, and none only at the end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return all;
    all.push(...batch);
  }
}

async function readEntry(entry: FileSystemEntry): Promise<Picked> {
  try {
    if (entry.isFile)
      return await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    const inside = await entriesIn(entry as FileSystemDirectoryEntry);
    const children = await Promise.all(inside.filter((child) => !isDesktopIndex(child)).map(readEntry));
    return { name: entry.name, children };
  } catch (error) {
    if (error instanceof PolysealError) throw error;
    throw new PolysealError("file-system", `${entry.fullPath.slice(1)} could not be read, so nothing was uploaded.`);
  }
}

/** Call it inside the drop's own event, after which the browser takes the items away. */
export function readDropped({ items }: DataTransfer): Promise<Picked[]> {
  return Promise.all(
    [...items].flatMap((item): (File | Promise<Picked>)[] => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? [readEntry(entry)] : file ? [file] : [];
    }),
  );
}
