import { join } from "node:path";
import { defaultProfileDir } from "@polyseal/client/node";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import type { Terminal } from "../terminal.ts";

export function addDemoCommand(program: Command, terminal: Terminal): void {
  program
    .command("demo")
    .description("start storage and three authorities on this machine, with sample people and files")
    .option("--dir <dir>", "where the demo keeps its data (default: in your profile)")
    .option("--port <port>", "the first of four ports", wholeNumber(1, 65532), 4700)
    .action(async ({ dir = join(defaultProfileDir(), "demo"), port }: { dir?: string; port: number }) => {
      await (await import("./run.ts")).runDemo(terminal, dir, port);
    });
}
