import { Polyseal } from "@polyseal/client";
import { FileProfile, spreadWork, useNodeHttp } from "@polyseal/client/node";
import { CRYPTO_WORKER } from "../installation.ts";
import type { Terminal } from "../terminal.ts";

/** The SDK, on this user's profile. */
export function connect(terminal: Terminal): Polyseal {
  spreadWork(CRYPTO_WORKER);
  useNodeHttp();
  return new Polyseal(new FileProfile(), {
    label: `Command line (${process.platform})`,
    onWarning: (message) => terminal.warn(message),
  });
}
