import type { Command } from "commander";
import { port, size } from "../arguments.ts";
import type { Terminal } from "../terminal.ts";
import { stopRequested } from "./lifetime.ts";

interface ServeOptions {
  dir: string;
  port: number;
  host: string;
  url?: string;
  authority: string[];
  quota?: number;
  maxFileSize?: number;
}

async function serve(terminal: Terminal, options: ServeOptions): Promise<void> {
  const stop = stopRequested();
  const { createLogger, createStorageApp, listen, openStorage } = await import("@polyseal/storage");
  const url = options.url ?? `http://127.0.0.1:${options.port}`;
  const storage = await openStorage({ ...options, url, authorities: options.authority, log: createLogger("storage") });
  try {
    const server = await listen(createStorageApp(storage), options.host, options.port);
    terminal.note(`Storage is serving at ${url}. Ctrl-C stops it.`);
    await stop;
    await server.close();
  } finally {
    await storage.close();
  }
}

export function addStorageCommands(program: Command, terminal: Terminal): void {
  program
    .command("storage")
    .description("run the storage server that a federation shares")
    .command("serve")
    .description("serve sealed files to the people of the listed authorities")
    .requiredOption("--dir <dir>", "where the database and the blobs are kept")
    .requiredOption("--port <port>", "the port to listen on", port)
    .option("--host <host>", "the address to listen on", "127.0.0.1")
    .option("--url <url>", "the URL that clients use (default: http://127.0.0.1:PORT)")
    .requiredOption("--authority <address...>", "URL#fingerprint of an authority; repeat it for each")
    .option("--quota <size>", "room for one account (default: 100GiB)", size)
    .option("--max-file-size <size>", "the largest file (default: 1TiB)", size)
    .action((options: ServeOptions) => serve(terminal, options));
}
