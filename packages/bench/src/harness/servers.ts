import type { ChildProcess } from "node:child_process";
import { freeUrl, type Workspace } from "./workspace.ts";

export interface Server {
  url: string;
  dir: string;
  process: ChildProcess;
}

export interface Authority extends Server {
  name: string;
  address: string;
  /** Runs `polyseal authority ...` on its folder. */
  admin(...args: string[]): string;
  /** Grants the attributes, and gives an invitation, for `polyseal join` or a browser. */
  invite(id: string, ...attributes: string[]): string;
}

export async function startAuthority(workspace: Workspace, name: string, storageUrl?: string): Promise<Authority> {
  const [url, dir] = [await freeUrl(), workspace.path(name)];
  const admin: Authority["admin"] = (...args) => workspace.run("admin", "authority", ...args, "--dir", dir);
  admin("init", "--name", name, "--url", url, ...(storageUrl ? ["--storage", storageUrl] : []));
  const invite: Authority["invite"] = (id, ...attributes) => {
    if (attributes.length > 0) admin("grant", id, ...attributes);
    return admin("invite", id);
  };
  const process = await workspace.serve(url, "authority", "serve", "--dir", dir);
  return { name, url, dir, process, address: admin("address"), admin, invite };
}

/** The authority hospital.example, and a storage server for it, which takes `storageArgs` too. */
export async function startFederation(
  workspace: Workspace,
  ...storageArgs: string[]
): Promise<{ authority: Authority; storage: Server }> {
  const [url, dir] = [await freeUrl(), workspace.path("storage")];
  const authority = await startAuthority(workspace, "hospital.example", url);
  const args = ["--dir", dir, "--port", new URL(url).port, "--authority", authority.address, ...storageArgs];
  return { authority, storage: { url, dir, process: await workspace.serve(url, "storage", "serve", ...args) } };
}
