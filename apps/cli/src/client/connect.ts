import { Polyseal } from "@polyseal/client";
import { FileProfile } from "@polyseal/client/node";
import type { Terminal } from "../terminal.ts";

/** The SDK, on this user's profile. */
export function connect(terminal: Terminal): Polyseal {
  return new Polyseal(new FileProfile(), {
    label: `Command line (${process.platform})`,
    onWarning: (message) => terminal.warn(message),
  });
}
