import { resolve } from "node:path";
import {
  describeSender,
  fileLink,
  formatSize,
  type ListedEntry,
  type PutOptions,
  parseItemId,
  piecesOf,
  type Stored,
  type Unreadable,
} from "@polyseal/client";
import { print } from "@polyseal/policy";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { writeFolder } from "../files/folder-output.ts";
import { readTree, withSpooled } from "../files/input.ts";
import { type OutputOptions, outputTo } from "../files/output.ts";
import type { Terminal } from "../terminal.ts";
import { connect } from "./connect.ts";
import { addPolicyOptions, sealing } from "./policy.ts";
import { progressOf } from "./progress.ts";
import { addOutputOptions, openInto } from "./sealing.ts";

function warnOf(terminal: Terminal, unreadable: readonly Unreadable[]): void {
  for (const { id, message } of unreadable) terminal.warn(`Left out ${id}. ${message}`);
}

async function put(terminal: Terminal, paths: string[], options: PutOptions): Promise<void> {
  const items = paths.map((path) => readTree(path, (message) => terminal.warn(message)));
  const client = connect(terminal);
  const onStored = ({ id, kind, path }: Stored): void => {
    if (kind === "file" && !terminal.json) terminal.line(id);
    if (kind === "folder" && path.length === 1) terminal.note(`Folder ${JSON.stringify(path[0])} has the id ${id}.`);
  };
  const stored = await sealing(terminal, options, (agreed) =>
    client.put(items, {
      ...agreed,
      parent: options.parent && parseItemId(options.parent),
      replace: options.replace === undefined ? undefined : parseItemId(options.replace),
      resumeKey: JSON.stringify(paths.map((path) => resolve(path))),
      onProgress: (sent, total) => terminal.progress("Uploading", sent, total),
      onStored,
    }),
  );
  const { storage } = await client.profile();
  const files = stored
    .filter(({ kind }) => kind === "file")
    .map(({ id, path, size, version }) => ({
      id,
      name: path.at(-1),
      path: path.join("/"),
      size,
      version,
      link: storage && fileLink(storage, id),
    }));
  terminal.result(files, () => {
    if (stored.length === 1 && files[0]) terminal.note(`Link: ${files[0].link}`);
  });
}

/** One line of `ls`, as --json gives it. */
interface Row extends Pick<ListedEntry, "id" | "name" | "size" | "version" | "stale"> {
  path: string;
  policy: string | null;
  sender: string;
  vouchedBy: string;
  /** Present only if the sender's device has since been removed. */
  deviceRemoved?: true;
}

function rowOf({ id, name, folders, size, version, policy, sender, stale }: ListedEntry): Row {
  const path = [...folders.map((folder) => folder.name), name].join("/");
  return {
    id,
    name,
    path,
    size,
    version,
    policy: policy && print(policy),
    sender: sender.id,
    vouchedBy: sender.vouchedBy,
    stale,
    ...(sender.deviceRemoved && { deviceRemoved: true }),
  };
}

async function ls(terminal: Terminal, { folders }: { folders?: boolean }): Promise<void> {
  const { entries, unreadable } = await connect(terminal).list();
  warnOf(terminal, unreadable);
  const rows = entries
    .filter(({ kind }) => kind === (folders ? "folder" : "file"))
    .map(rowOf)
    .sort((a, b) => a.path.localeCompare(b.path));
  terminal.result(rows, () => {
    if (rows.length === 0)
      return terminal.note(`No ${folders ? "folders" : "files"} yet. "polyseal put PATH" uploads one.`);
    const cells = rows.map(({ id, path, size, sender, vouchedBy, deviceRemoved, policy, stale }) => [
      id,
      path,
      folders ? "" : formatSize(size),
      `${sender} (${vouchedBy})${deviceRemoved ? " [removed device]" : ""}`,
      `${policy ?? "private"}${stale ? "  [sealed before a removal]" : ""}`,
    ]);
    terminal.table([["ID", "PATH", "SIZE", "SENDER (VOUCHED BY)", "WHO CAN OPEN IT"], ...cells]);
  });
}

async function get(
  terminal: Terminal,
  id: string,
  options: OutputOptions & { sealed?: boolean; version?: number },
): Promise<void> {
  const { sealed, version } = options;
  const client = connect(terminal);
  const { entry, read } = await client.get(id, { version });
  if (entry.kind === "folder") {
    const { items, unreadable } = await client.folderContents(id);
    warnOf(terminal, unreadable);
    for (const { name, sender } of items.map((item) => item.entry)) {
      if (sender.deviceRemoved) terminal.warn(`${JSON.stringify(name)} was sent by ${describeSender(sender)}.`);
    }
    const counted = progressOf(
      terminal,
      "Downloading",
      items.reduce((total, item) => total + item.entry.size, 0),
    );
    await writeFolder(items, options, (item) => counted(piecesOf(item.read({ sealed }))));
  } else {
    const output = outputTo(options);
    const pieces = progressOf(
      terminal,
      "Downloading",
      entry.size,
    )(piecesOf(read({ sealed: sealed || output.isStream })));
    // A pipe gets nothing until all of the file has arrived, and passed its checks.
    if (!output.isStream) await output.write(pieces);
    else
      await withSpooled(
        pieces,
        async (source) =>
          void (await (sealed
            ? output.write(source.read(0, source.size))
            : openInto(client, terminal, source, output))),
      );
  }
  terminal.note(`Downloaded ${JSON.stringify(entry.name)}. Sender: ${describeSender(entry.sender)}.`);
}

export function addDriveCommands(program: Command, terminal: Terminal): void {
  const putCommand = program
    .command("put")
    .description("seal and upload files or folders; run it again after a break, and it resumes")
    .argument("<path...>")
    .option("-p, --policy <policy>", "who can open them; without it they are private")
    .option("--parent <id>", "put them in this folder of yours")
    .option("--replace <id>", "add the file as a new version of this one, by default under the same policy");
  addPolicyOptions(putCommand).action((paths: string[], options: PutOptions) => put(terminal, paths, options));

  program
    .command("ls")
    .description("list your files, and those shared with you")
    .option("--folders", "list folders instead")
    .action((options: { folders?: boolean }) => ls(terminal, options));

  const getCommand = program
    .command("get")
    .description("download and open a file, or a folder's contents")
    .argument("<id>", "an id, or a link")
    .option("--sealed", "keep the .pseal form")
    .option("--version <number>", "an earlier version", wholeNumber(1, 2 ** 31 - 1));
  addOutputOptions(getCommand).action((id: string, options: OutputOptions) => get(terminal, id, options));
}
