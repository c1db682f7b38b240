import type { ImportOptions, ImportReport } from "@polyseal/authority";
import { hasCode, listInWords } from "@polyseal/client";
import { printHolding } from "@polyseal/policy";
import { InvalidArgumentError } from "commander";
import { withHint } from "../failure.ts";
import { readWhole } from "../files/input.ts";
import type { Terminal } from "../terminal.ts";
import type { Context, Dir } from "./context.ts";

type Mapping = NonNullable<ImportOptions["map"]>;

function addMapping(text: string, earlier: Mapping = []): Mapping {
  const cut = text.lastIndexOf("=");
  if (cut < 1 || cut === text.length - 1)
    throw new InvalidArgumentError("Write it as COLUMN=ATTRIBUTE, such as Department=department.");
  return [...earlier, { column: text.slice(0, cut), attribute: text.slice(cut + 1) }];
}

function show(terminal: Terminal, { listed, changes, stillSuspended }: ImportReport, dryRun: boolean): void {
  const rows = changes.map((person) => ({
    ...person,
    grant: person.grant.map(printHolding),
    revoke: person.revoke.map(printHolding),
  }));
  terminal.result({ dryRun, listed, changes: rows, stillSuspended }, () => {
    if (!dryRun) return;
    const edits = ({ isNew, suspend, grant, revoke }: (typeof rows)[number]): string[] => [
      ...(isNew ? ["new"] : []),
      ...(suspend ? ["suspended"] : []),
      ...grant.map((text) => `+${text}`),
      ...revoke.map((text) => `-${text}`),
    ];
    terminal.table(rows.map((person) => [person.id, edits(person).join(", ")]));
  });
  const count = (test: (person: (typeof rows)[number]) => boolean): number => rows.filter(test).length;
  terminal.note(
    `${listed} in the file: ${count(({ isNew }) => isNew)} new, ${count(({ grant }) => grant.length > 0)} gaining attributes, ` +
      `${count(({ revoke }) => revoke.length > 0)} losing attributes, ${count(({ suspend }) => suspend)} suspended. ${dryRun ? "Nothing was changed." : "Imported."}`,
  );
  if (stillSuspended.length > 0) {
    const names = listInWords([
      ...stillSuspended.slice(0, 10),
      ...(stillSuspended.length > 10 ? [`${stillSuspended.length - 10} more`] : []),
    ]);
    terminal.warn(
      `Active in the file, and still suspended here: ${names}. "polyseal authority unsuspend ID" lets someone back.`,
    );
  }
}

export function addImportCommand({ add, using, terminal }: Context): void {
  add("import <file>", "add and update people from a CSV export of a directory, all or nothing")
    .option("--map <column=attribute>", "make a column an attribute; repeat it for each", addMapping)
    .option(
      "--grant <attribute>",
      "grant this to everyone active in the file; repeat it for each",
      (text, earlier: string[] = []) => [...earlier, text],
    )
    .option("--id-column <column>", "the column of e-mail addresses, if it is not plain which that is")
    .option("--sync", "also take the mapped and granted attributes from those whom the file does not give them")
    .option("--force", "let --sync take attributes from more than a fifth of the people")
    .option("--dry-run", "show the changes, and make none")
    .action((path: string, options: Dir & ImportOptions) =>
      using(options, async (server, authority) => {
        const file = await readWhole(path, server.MAX_IMPORT_BYTES);
        const report = await server.importPeople(authority, file, options).catch(async (error: unknown) => {
          if (!hasCode(error, "needs-confirmation")) throw error;
          if (!(await terminal.confirm(`${error.message}\nGo on?`)))
            throw withHint(error, "See who with --dry-run. To go on, add --force.");
          return server.importPeople(authority, file, { ...options, force: true });
        });
        show(terminal, report, options.dryRun ?? false);
      }),
    );
}
