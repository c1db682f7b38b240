import type { Bytes } from "@polyseal/primitives";

/** This is a piece of ciphertext that waits outside memory to be sent. */
export interface Spooled {
  file: Blob;
  /** It never fails. */
  remove(): Promise<void>;
}

/** Stores the parts, which it may free. It gives nothing if it cannot store them, and fails only if `parts` does. */
export type Spool = (parts: AsyncIterable<Bytes>) => Promise<Spooled | undefined>;

let chosen: Spool | undefined;

export function useSpool(spool: Spool | undefined): void {
  chosen = spool;
}

export const spoolInUse = (): Spool | undefined => chosen;
