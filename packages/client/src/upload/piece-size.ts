// A piece waits for the answer to the one before, so the link stands idle for one round trip between the two.

import { PIECE_SIZE } from "./sealed-blob.ts";

/** A piece should take this many round trips to send. */
const ROUND_TRIPS = 30;
/** Storage that answers sooner than this, in milliseconds, is near. A larger piece would not be worth its memory. */
const NEAR = 25;
/** An upload holds two pieces at a time, and the proxy in docs/storage.md takes 64 MiB in a request. */
const MOST_MULTIPLE = 4;
/** A short upload would gain little, so its progress keeps the finer steps. */
const SHORT = 8 * PIECE_SIZE;

export interface LinkMeasure {
  /** This is how long a request without a body took, in milliseconds. */
  roundTrip: number;
  /** This is the rate of the last piece, in bytes a millisecond. */
  rate: number;
}

/** Gives the size of a blob's next piece. It grows only on a fast link, and in memory only if that is distant too. */
export function pieceSizeFor(blobSize: number, { roundTrip, rate }: LinkMeasure, isSpooled: boolean): number {
  if (blobSize <= SHORT || (roundTrip < NEAR && !isSpooled)) return PIECE_SIZE;
  const multiple = Math.ceil((rate * Math.max(roundTrip, NEAR) * ROUND_TRIPS) / PIECE_SIZE);
  return Math.min(Math.max(multiple, 1), MOST_MULTIPLE) * PIECE_SIZE;
}
