import { blocksOf, type ChunkCipher, inOrder, type SealedChunk, type Source } from "@polyseal/envelope";
import { type Bytes, concat, PolysealError, present } from "@polyseal/primitives";
import { CHUNK_SIZE, type Layout, layoutOf, SEALED_CHUNK_SIZE } from "@polyseal/protocol";
import type { Journal } from "./journal.ts";

const CHUNKS_PER_PASS = 8;
/** A request carries this many bytes, or a small multiple of it. */
export const PIECE_SIZE = CHUNKS_PER_PASS * SEALED_CHUNK_SIZE;

/** A file's blob, encrypted as it is asked for, from any offset. No byte leaves before the journal has its hash. */
export class SealedBlob {
  readonly layout: Layout;
  readonly #source: Source;
  readonly #cipher: ChunkCipher;
  readonly #journal: Journal;
  /** This process has itself read this many chunks, from the start, and matched them against the journal. */
  #checked = 0;

  constructor(source: Source, cipher: ChunkCipher, journal: Journal) {
    this.layout = layoutOf(source.size);
    this.#source = source;
    this.#cipher = cipher;
    this.#journal = journal;
  }

  /** Gives the bytes in parts, since joining them would copy the whole file once more. */
  async slice(start: number, end: number): Promise<Bytes[]> {
    const parts: Bytes[] = [];
    for await (const part of this.parts(start, end)) parts.push(part);
    return parts;
  }

  /** Gives the same parts as they are made. However long the range is, this holds only `PIECE_SIZE` of it at a time. */
  async *parts(start: number, end: number): AsyncGenerator<Bytes> {
    const { chunks, hashesAt } = this.layout;
    const first = start < hashesAt ? Math.floor(start / SEALED_CHUNK_SIZE) : chunks;
    const stop = Math.min(chunks, Math.ceil(end / SEALED_CHUNK_SIZE));
    const within = (bytes: Bytes, at: number): Bytes => bytes.subarray(Math.max(start - at, 0), Math.max(end - at, 0));
    await this.#checkUpTo(first);
    for await (const pass of this.#encrypt(first, stop)) {
      await this.#record(pass);
      for (const { index, bytes } of pass) yield within(bytes, index * SEALED_CHUNK_SIZE);
    }
    if (end > hashesAt) yield within(await this.hashes(), hashesAt);
  }

  async hashes(): Promise<Bytes> {
    await this.#checkUpTo(this.layout.chunks);
    return concat(this.#journal.hashes);
  }

  /** A resumed upload reads again what it sent earlier, or an edit there would give a file that never existed. */
  async #checkUpTo(chunk: number): Promise<void> {
    for await (const pass of this.#encrypt(this.#checked, chunk)) await this.#record(pass);
  }

  async #record(pass: SealedChunk[]): Promise<void> {
    const first = present(pass[0]).index;
    await this.#journal.record(
      first,
      pass.map(({ hash }) => hash),
    );
    this.#checked = Math.max(this.#checked, first + pass.length);
  }

  /** Gives the chunks a few at a time, so that the journal is not written for each one. */
  async *#encrypt(first: number, stop: number): AsyncGenerator<SealedChunk[]> {
    if (first >= stop) return;
    const [start, end] = [first * CHUNK_SIZE, Math.min(stop * CHUNK_SIZE, this.#source.size)];
    const sealed = inOrder(blocksOf(this.#source.read(start, end, CHUNK_SIZE), CHUNK_SIZE), (block) => {
      const index = first + block.index;
      if (block.isLast && index * CHUNK_SIZE + block.bytes.length !== end)
        throw new PolysealError("source-changed", "The file shrank while it was being uploaded.");
      return this.#cipher.encrypt({ index, bytes: block.bytes, isLast: index === this.layout.chunks - 1 });
    });
    let pass: SealedChunk[] = [];
    for await (const chunk of sealed) {
      // A piece that starts within a chunk touches one more, and that is not worth a pass of its own.
      if (pass.length >= CHUNKS_PER_PASS && chunk.index < stop - 1) {
        yield pass;
        pass = [];
      }
      pass.push(chunk);
    }
    yield pass;
  }
}
