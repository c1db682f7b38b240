import { formatSize, PolysealError } from "@polyseal/client";
import type { Location, OnProgress, Report } from "@polyseal/storage";
import type { Command } from "commander";
import type { Terminal } from "../terminal.ts";
import { withLocation } from "./storage-options.ts";

const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;

/** Lists the faults, and then fails with `damaged-store` if there are any. */
function conclude(terminal: Terminal, report: Report, done: string, ifFaulty: string): void {
  terminal.result(report, () => {
    for (const { item, version, blob, message } of report.faults)
      terminal.line(item ? `${item} version ${version}${blob ? `, blob ${blob}` : ""}: ${message}` : message);
  });
  const summary = `${done} ${count(report.versions, "record")} and ${formatSize(report.bytes)} of blobs`;
  if (report.faults.length > 0)
    throw new PolysealError(
      "damaged-store",
      `${summary}, and found ${count(report.faults.length, "fault")}. ${ifFaulty}`,
    );
  terminal.note(`${summary}. All is sound.`);
}

export function addUpkeepCommands(storage: Command, terminal: Terminal): void {
  const onProgress: OnProgress = (verb, done, total) => terminal.progress(verb, done, total);
  const copy = async (from: Location, to: Location, alone: boolean): Promise<void> => {
    const { copyBetween } = await import("@polyseal/storage");
    const report = await copyBetween(from, to, { alone, onProgress });
    conclude(
      terminal,
      report,
      "Copied and verified",
      "The original has the same damage. The copy is complete otherwise, and can be used.",
    );
  };

  withLocation(storage.command("check"))
    .description("check every record against its signature and its blob, even while serving")
    .action(async (location: Location) => {
      const { checkStore, withStore } = await import("@polyseal/storage");
      const report = await withStore(location, {}, (store) => checkStore(store, onProgress));
      conclude(terminal, report, "Checked", "A backup may have what is lost.");
    });
  withLocation(storage.command("backup"))
    .description("copy the store into a new folder, even while serving, and verify the copy")
    .argument("<folder>")
    .action((dir: string, location: Location) => copy(location, { dir }, false));
  withLocation(storage.command("restore"))
    .description("copy a backup into a new folder, or an empty database and bucket, and verify the copy")
    .argument("<folder>")
    .action((dir: string, location: Location) => copy({ dir }, location, false));
  withLocation(storage.command("move"))
    .description("copy a stopped server's folder to PostgreSQL and S3, and verify the copy")
    .action(async ({ dir, database, blobs }: Location) => {
      if (!dir || !database || !blobs)
        throw new PolysealError("usage", "Give --dir to move from, and --database and --blobs to move to.");
      await copy({ dir }, { database, blobs }, true);
      terminal.note(`Serve it with the same --database and --blobs. ${dir} is as it was.`);
    });
}
