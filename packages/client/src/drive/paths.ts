import { present } from "@polyseal/primitives";
import { DirectoryNames } from "../file-names.ts";
import type { FolderContents, StoredEntry } from "./download.ts";

export interface PlannedPath {
  item: StoredEntry;
  /** Made of safe names only, joined by "/". */
  path: string;
}

/** Gives each item a path of its own. A folder comes before what it holds. `suffix` is added to each file's name. */
export function planPaths(items: FolderContents["items"], suffix = ""): PlannedPath[] {
  const folders = new Map([["", { prefix: "", names: new DirectoryNames() }]]);
  return items
    .toSorted((a, b) => a.within.length - b.within.length)
    .map((item) => {
      const { id, kind, name } = item.entry;
      const folder = present(folders.get(item.within.at(-1) ?? ""));
      const path = folder.prefix + folder.names.take(kind === "file" ? name + suffix : name);
      if (kind === "folder") folders.set(id, { prefix: `${path}/`, names: new DirectoryNames() });
      return { item, path };
    });
}
