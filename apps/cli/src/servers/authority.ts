import type * as Server from "@polyseal/authority";
import { listInWords, quote } from "@polyseal/client";
import { printHolding } from "@polyseal/policy";
import { type Command, Option } from "commander";
import { port } from "../arguments.ts";
import { WEB_APP } from "../installation.ts";
import type { Terminal } from "../terminal.ts";
import { type DefineOptions, definitionOf, endOf } from "./definitions.ts";
import { stopRequested } from "./lifetime.ts";

interface Dir {
  dir: string;
}

async function using<T>(
  { dir }: Dir,
  work: (server: typeof Server, authority: Server.Authority) => Promise<T>,
): Promise<T> {
  const server = await import("@polyseal/authority");
  const authority = await server.openAuthority(dir);
  return work(server, authority).finally(() => authority.close());
}

type Adder = (usage: string, description: string) => Command;

function addSetUpCommands(add: Adder, terminal: Terminal): void {
  add("init", "make the keys and the database; never overwrites")
    .requiredOption("--name <name>", "the organisation's domain, such as hospital.example")
    .requiredOption("--url <url>", "where people will reach this server")
    .option("--storage <url>", "the federation's storage server")
    .action(async (options: Dir & Server.AuthoritySettings) => {
      await (await import("@polyseal/authority")).initAuthority(options.dir, options);
      await using(options, async (server, authority) => {
        terminal.note(`Made ${authority.name} in ${options.dir}. Its address is ${server.printAddress(authority)}`);
        terminal.note(`Next: polyseal authority serve --dir ${options.dir}`);
      });
    });

  add("serve", "serve keys, and the web app")
    .option("--host <host>", "the address to listen on (default: loopback)")
    .option("--port <port>", "the port to listen on (default: the URL's)", port)
    .action((options: Dir & { host?: string; port?: number }) => {
      const stop = stopRequested();
      return using(options, async (server, authority) => {
        const url = new URL(authority.url);
        const loopback = /^127(\.\d+){3}$/.test(url.hostname)
          ? url.hostname
          : url.hostname === "[::1]"
            ? "::1"
            : "127.0.0.1";
        const app = server.createAuthorityApp(authority, {
          log: server.createLogger(authority.name),
          webRoot: WEB_APP,
        });
        const running = await server.listen(
          app,
          options.host ?? loopback,
          options.port ?? Number(url.port || (url.protocol === "https:" ? 443 : 80)),
        );
        terminal.note(`${authority.name} is serving at ${authority.url}. Ctrl-C stops it.`);
        await stop;
        await running.close();
      });
    });

  add("address", "print URL#fingerprint, for partners and storage").action((options: Dir) =>
    using(options, async (server, authority) => {
      const address = server.printAddress(authority);
      terminal.result({ name: authority.name, address }, () => terminal.line(address));
    }),
  );

  add("partner <address>", "add a running authority to the partner list").action(
    async (address: string, options: Dir) => {
      const { name, mutual } = await using(options, (server, authority) => server.addPartner(authority, address));
      terminal.note(
        `${name} is now a partner.${mutual ? "" : " For the web app to reach it, its admin must add this authority too."}`,
      );
    },
  );

  add("unpartner <name>", "take an authority off the partner list").action(async (name: string, options: Dir) => {
    await using(options, (server, authority) => server.removePartner(authority, name));
    terminal.note(`${name} is no longer a partner.`);
  });

  add("set-storage <url>", "name the federation's storage server").action(async (url: string, options: Dir) => {
    await using(options, (server, authority) => server.setStorage(authority, url));
    terminal.note(`Storage is now ${url}.`);
  });

  add("rotate-key", "seal new files to a new public key, and retire the old; old files still open").action(
    async (options: Dir) => {
      const id = await using(options, (server, authority) => server.rotateKey(authority));
      terminal.note(`New files are now sealed to the key ${id}. Devices fetch what they need by themselves.`);
    },
  );
}

function addAttributeCommands(add: Adder, terminal: Terminal): void {
  add("define <name>", "add an attribute to the catalogue; a flag by default")
    .addOption(
      new Option("--choices <a,b>", "a person can hold any of these values").conflicts(["levels", "range", "date"]),
    )
    .addOption(new Option("--levels <low,high>", "each level includes those before it").conflicts(["range", "date"]))
    .addOption(new Option("--range <0..99>", "a whole number").conflicts("date"))
    .option("--date", "a date")
    .option("--description <text>", "shown to people who write a policy")
    .action(async (name: string, options: Dir & DefineOptions) => {
      const attribute = await using(options, (server, authority) =>
        server.define(authority, definitionOf(name, options)),
      );
      terminal.result(attribute, () => terminal.note(`Defined the ${attribute.kind} ${quote(attribute.name)}.`));
    });

  add("grant <id> <attribute[=value]...>", "grant attributes; adds the person, and an undefined flag, if new")
    .option("--until <date>", "the last day, as YYYY-MM-DD in UTC")
    .action(async (id: string, attributes: string[], options: Dir & { until?: string }) => {
      const until = options.until === undefined ? null : endOf(options.until);
      const { holdings, newFlags } = await using(options, (server, authority) =>
        server.grant(authority, id, attributes, until),
      );
      if (newFlags.length > 0) terminal.note(`Added ${listInWords(newFlags.map(quote))} to the catalogue.`);
      terminal.note(`Granted ${listInWords(holdings.map(printHolding))} to ${id}.`);
    });

  add("revoke <id> <attribute[=value]...>", "take attributes away").action(
    async (id: string, attributes: string[], options: Dir) => {
      const { notHeld } = await using(options, (server, authority) => server.revoke(authority, id, attributes));
      if (notHeld.length > 0) terminal.warn(`${id} did not hold ${listInWords(notHeld)}.`);
      if (notHeld.length < attributes.length)
        terminal.note("Revoked. New files will not open for them. Copies of older files still can.");
    },
  );
}

function addPeopleCommands(add: Adder, terminal: Terminal): void {
  add("invite <id>", "print a one-time link, good for 14 days; adds the person if new")
    .option("--admin", "also record the person as an admin")
    .action(async (id: string, options: Dir & { admin?: boolean }) => {
      const link = await using(options, (server, authority) => server.invite(authority, id, options));
      terminal.result({ link }, () => terminal.line(link));
    });

  add("suspend <id>", "off-board a person: they lose every attribute here").action(async (id: string, options: Dir) => {
    await using(options, (server, authority) => server.suspend(authority, id));
    terminal.note(
      `Suspended ${id}. Copies of older files can still open for them, and other organisations' keys stay good.`,
    );
  });

  add("unsuspend <id>", "let a person back, with the attributes that they had").action(
    async (id: string, options: Dir) => {
      await using(options, (server, authority) => server.unsuspend(authority, id));
      terminal.note(`${id} is active again.`);
    },
  );

  add("people", "list people and their attributes").action(async (options: Dir) => {
    const people = await using(options, (server, authority) => server.listPeople(authority));
    const rows = people.map(({ id, active, attributes }) => [
      id,
      active ? "active" : "suspended",
      attributes.join(", "),
    ]);
    terminal.result(people, () =>
      rows.length > 0
        ? terminal.table(rows)
        : terminal.note('Nobody yet. "polyseal authority invite ID" adds someone.'),
    );
  });

  add("devices <id>", "list a person's devices").action(async (id: string, options: Dir) => {
    const found = await using(options, (server, authority) => server.listDevices(authority, id));
    const devices = found.map((device) => ({
      ...device,
      enrolled: new Date(device.enrolled).toISOString(),
      removed: device.removed !== null,
    }));
    const rows = devices.map((device) => [
      device.id,
      device.enrolled.slice(0, 10),
      device.removed ? "removed" : "active",
      device.label,
    ]);
    terminal.result(devices, () =>
      rows.length > 0 ? terminal.table(rows) : terminal.note(`${id} has not enrolled a device.`),
    );
  });

  add("remove-device <device>", "shut out a lost device").action(async (device: string, options: Dir) => {
    const owner = await using(options, (server, authority) => server.removeDevice(authority, device));
    terminal.note(`Removed a device of ${owner}. Their other organisations must remove it too.`);
  });
}

export function addAuthorityCommands(program: Command, terminal: Terminal): void {
  const parent = program.command("authority").description("run an organisation's authority, and manage its people");
  const add: Adder = (usage, description) =>
    parent.command(usage).description(description).requiredOption("--dir <dir>", "the authority's folder");
  addSetUpCommands(add, terminal);
  addAttributeCommands(add, terminal);
  addPeopleCommands(add, terminal);
}
