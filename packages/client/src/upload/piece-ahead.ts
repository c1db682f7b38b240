import { type Bytes, PolysealError } from "@polyseal/primitives";
import { type Spooled, spoolInUse } from "../profile/spool.ts";
import { PIECE_SIZE, type SealedBlob } from "./sealed-blob.ts";

export type Piece = Bytes[] | Blob;

/** Encrypts an upload's next piece while the last one is on its way. Only one is ever being made. */
export class PieceAhead {
  readonly #blob: SealedBlob;
  #spool = spoolInUse();
  /** These are still in the spool, oldest first. */
  readonly #spooled: Spooled[] = [];
  #next: { start: number; end: number; piece: Promise<Piece> } | undefined;
  #working: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(blob: SealedBlob) {
    this.#blob = blob;
  }

  /** This says whether the pieces that are made ahead wait outside memory. */
  get isSpooling(): boolean {
    return this.#spool !== undefined;
  }

  /** Gives the bytes from `start` to `end`, and begins on the `following` bytes. The piece before must be done with. */
  async slice(start: number, end: number, following = PIECE_SIZE): Promise<Piece> {
    const next = this.#next;
    this.#next = undefined;
    // The prepared piece's failure counts even if another range is wanted: the journal may not have stored what it has in memory.
    const made = await next?.piece;
    const isInTurn = next?.start === start && next.end === end;
    // A piece did not arrive whole. The spool may be the cause, so the rest go from memory.
    if (next && !isInTurn) this.#spool = undefined;
    const piece = made && isInTurn ? made : await this.#make(() => this.#blob.slice(start, end));
    const stop = Math.min(end + following, this.#blob.layout.blobSize);
    if (end < stop && !this.#isClosed)
      this.#next = { start: end, end: stop, piece: this.#make(() => this.#prepare(end, stop)) };
    return piece;
  }

  /** Waits until nothing more will be written to the journal, which may then be discarded. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#working;
    for (const spooled of this.#spooled.splice(0)) await spooled.remove();
  }

  #make(work: () => Promise<Piece>): Promise<Piece> {
    if (this.#isClosed) return Promise.reject(new PolysealError("cancelled", "Cancelled."));
    const piece = work();
    this.#working = piece.catch(() => undefined);
    return piece;
  }

  async #prepare(start: number, end: number): Promise<Piece> {
    // The newest is on its way now, and any before it has been sent.
    for (const sent of this.#spooled.splice(0, this.#spooled.length - 1)) await sent.remove();
    const spooled = await this.#spool?.(this.#blob.parts(start, end));
    if (spooled) {
      this.#spooled.push(spooled);
      return spooled.file;
    }
    this.#spool = undefined;
    return this.#blob.slice(start, end);
  }
}
