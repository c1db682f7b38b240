import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { PolysealError } from "@polyseal/client";
import { PROGRAM } from "../installation.ts";

const START_TIMEOUT = 60_000;

/** A server in its own process, started by the same command that an operator would use. */
export class ChildServer {
  /** Resolves when the process ends, with the error to report if nobody asked it to. */
  readonly ended: Promise<PolysealError>;
  readonly #url: string;
  readonly #process: ChildProcess;

  constructor(url: string, args: string[], logPath: string) {
    const log = openSync(logPath, "w");
    this.#url = url;
    // Detached, it does not get the terminal's Ctrl-C. It stops when its channel closes, however this process ends.
    this.#process = spawn(process.execPath, [PROGRAM, ...args], {
      stdio: ["ignore", log, log, "ipc"],
      detached: true,
      windowsHide: true,
    });
    closeSync(log);
    this.ended = new Promise((resolve) => {
      const report = (): void =>
        resolve(new PolysealError("internal", `The server at ${url} stopped. Its log is ${logPath}.`));
      this.#process.once("exit", report).once("error", report);
    });
  }

  async ready(): Promise<void> {
    for (const deadline = Date.now() + START_TIMEOUT; Date.now() < deadline; ) {
      const health = await fetch(`${this.#url}/healthz`).then(
        (response) => response.text(),
        () => undefined,
      );
      if (health !== undefined) return;
      const failure = await Promise.race([this.ended, setTimeout(100)]);
      if (failure) throw failure;
    }
    throw new PolysealError("unreachable", `The server at ${this.#url} did not start within a minute.`);
  }

  async stop(): Promise<void> {
    this.#process.kill();
    await this.ended;
  }
}
