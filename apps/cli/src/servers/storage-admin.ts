import { formatSize, type Polyseal, PolysealError } from "@polyseal/client";
import type { Command } from "commander";
import { connect } from "../client/connect.ts";
import type { Terminal } from "../terminal.ts";

interface Options {
  organisation?: string;
}

const ORGANISATION = ["--organisation <name>", "the one whose admin you are (default: your home)"] as const;

async function usage(terminal: Terminal, { storageAdmin }: Polyseal, options: Options): Promise<void> {
  const { total, ...report } = await storageAdmin.usage(options);
  for (let page = report.accounts; page.length > 0 && report.accounts.length < total; report.accounts.push(...page))
    page = (await storageAdmin.usage({ ...options, offset: report.accounts.length })).accounts;
  terminal.result(report, () => {
    const { used, quota, accountQuota, accounts } = report;
    const limit = quota === null ? "" : ` of ${formatSize(quota)}`;
    terminal.note(`${formatSize(used)}${limit} is in use. One account may have ${formatSize(accountQuota)}.`);
    terminal.table(accounts.map((account) => [account.id, formatSize(account.used)]));
  });
}

async function files(terminal: Terminal, { storageAdmin }: Polyseal, person: string, options: Options): Promise<void> {
  let page = await storageAdmin.files(person, options);
  const { items } = page;
  while (page.next !== null) {
    page = await storageAdmin.files(person, { ...options, before: page.next });
    items.push(...page.items);
  }
  terminal.result(items, () => {
    if (items.length === 0) terminal.note(`${person} has nothing in storage.`);
    terminal.table(
      items.map(({ id, kind, size, stored, trashed, policy }) => [
        id,
        trashed === null ? kind : `${kind}, in the trash`,
        formatSize(size),
        new Date(stored).toISOString().slice(0, 10),
        policy ?? "private",
      ]),
    );
  });
}

export function addStorageAdminCommands(storage: Command, terminal: Terminal): void {
  storage
    .command("usage")
    .description("show the room that your organisation's accounts use, the largest first")
    .option(...ORGANISATION)
    .action((options: Options) => usage(terminal, connect(terminal), options));
  storage
    .command("files")
    .description("list what a suspended person has in storage; names stay sealed")
    .argument("<person>")
    .option(...ORGANISATION)
    .action((person: string, options: Options) => files(terminal, connect(terminal), person, options));
  storage
    .command("delete-files")
    .description("delete a suspended person's files for good: those named, or all")
    .argument("<person>")
    .argument("[ids...]")
    .option(...ORGANISATION)
    .option("--yes", "do not ask")
    .action(async (person: string, ids: string[], { yes, ...options }: Options & { yes?: boolean }) => {
      const what = ids.length > 0 ? `${ids.length} of ${person}'s items` : `all of ${person}'s files`;
      if (!yes && !(await terminal.confirm(`Delete ${what} for good? Those they are shared with lose them too.`)))
        throw new PolysealError("needs-confirmation", `Nothing was deleted. To delete ${what} for good, add --yes.`);
      const { storageAdmin } = connect(terminal);
      const deleted = await storageAdmin.deleteFiles(person, { ...options, ids: ids.length > 0 ? ids : undefined });
      terminal.result({ deleted }, () => terminal.line(`Deleted ${deleted} ${deleted === 1 ? "item" : "items"}.`));
    });
}
