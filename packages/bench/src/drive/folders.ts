import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { present } from "@polyseal/primitives";
import type { Workspace } from "../harness/workspace.ts";

export function fillFolder(path: string, files: number, size: number): string {
  mkdirSync(path);
  for (let i = 0; i < files; i++) writeFileSync(join(path, `Sample ${i}.bin`), randomBytes(size));
  return path;
}

/** The id of the folder of that name that the person can see. */
export function folderId({ run }: Workspace, person: string, name: string): string {
  const folders = JSON.parse(run(person, "ls", "--folders", "--json")) as { id: string; name: string }[];
  return present(folders.find((folder) => folder.name === name)).id;
}
