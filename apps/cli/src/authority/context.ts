import { userInfo } from "node:os";
import type * as Server from "@polyseal/authority";
import { PolysealError } from "@polyseal/client";
import type { Command } from "commander";
import type { Terminal } from "../terminal.ts";

export interface Dir {
  dir: string;
}

/** What every authority command needs. */
export interface Context {
  terminal: Terminal;
  opening: Required<Pick<Server.OpenOptions, "ask" | "actor">>;
  /** Adds a command, with its --dir. */
  add(usage: string, description: string): Command;
  /** Loads the server's code, and holds the authority open while `work` runs. */
  using<T>(options: Dir, work: (server: typeof Server, authority: Server.Authority) => Promise<T>): Promise<T>;
}

async function askPassphrase(terminal: Terminal, isNew: boolean): Promise<string> {
  if (process.env.POLYSEAL_PASSPHRASE) return process.env.POLYSEAL_PASSPHRASE;
  if (!terminal.canAsk)
    throw new PolysealError(
      "usage",
      "A passphrase is needed, and there is no terminal to ask on. Set POLYSEAL_PASSPHRASE.",
    );
  const passphrase = await terminal.secret(isNew ? "Choose a passphrase: " : "Passphrase: ");
  if (isNew && passphrase !== (await terminal.secret("The same again: ")))
    throw new PolysealError("bad-input", "The two passphrases differ.");
  return passphrase;
}

function systemUser(): string {
  try {
    return process.env.SUDO_USER ?? userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}

export function contextOf(parent: Command, terminal: Terminal): Context {
  let given: Promise<string> | undefined;
  const opening = {
    actor: `command line (${systemUser()})`,
    // One command asks once: a backup of encrypted keys goes under the same passphrase.
    ask(isNew: boolean): Promise<string> {
      given ??= askPassphrase(terminal, isNew);
      return given;
    },
  };
  return {
    terminal,
    opening,
    add: (usage, description) =>
      parent.command(usage).description(description).requiredOption("--dir <dir>", "the authority's folder"),
    async using({ dir }, work) {
      const server = await import("@polyseal/authority");
      const authority = await server.openAuthority(dir, opening);
      return work(server, authority).finally(() => authority.close());
    },
  };
}
