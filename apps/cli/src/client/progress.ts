import type { Bytes } from "@polyseal/client";
import type { Terminal } from "../terminal.ts";

/** Gives a function that passes pieces through, and shows how far all that passed through it has come. */
export function progressOf(
  terminal: Terminal,
  verb: string,
  total: number | undefined,
): (pieces: AsyncIterable<Bytes>) => AsyncGenerator<Bytes> {
  let done = 0;
  return async function* (pieces) {
    for await (const piece of pieces) {
      done += piece.length;
      if (total) terminal.progress(verb, Math.min(done, total), total);
      yield piece;
    }
  };
}
