import { type Bytes, concat, PolysealError, present } from "@polyseal/primitives";

export { piecesOf } from "@polyseal/primitives";

/** Bytes that can be read from any place: a file on disk, a `Blob`, or a blob in storage. */
export interface Source {
  size: number;
  /** Gives the bytes from `start` up to `end`, in pieces of any size. Pieces of `pieceSize` save the reader a copy. */
  read(start: number, end: number, pieceSize?: number): AsyncIterable<Bytes>;
  /** This text differs whenever the bytes may, even if a tool has set the modification time back. */
  stamp?: string;
  /** Fails with `source-changed` if what has been read may be a mix of two states. */
  checkUnchanged?(): Promise<void>;
}

/** Each read of a `Blob` is a call to another process, which in Chromium takes as long as several MiB do. */
const READ_SIZE = 8 * 1024 * 1024;

async function readBlob(blob: Blob): Promise<Bytes> {
  // A browser refuses to read a `File` that has changed or gone since it was picked.
  const buffer = await blob.arrayBuffer().catch(() => {
    throw new PolysealError(
      "source-changed",
      "The file could not be read. It may have changed or moved: choose it again.",
    );
  });
  return new Uint8Array(buffer);
}

/** Makes a source of bytes in memory, or of a `Blob`. Reading a `File` that has changed fails with `source-changed`. */
export function sourceOf(data: Blob | Bytes): Source {
  return {
    size: data instanceof Blob ? data.size : data.length,
    async *read(start, end, pieceSize = 1024 * 1024) {
      const step = pieceSize * Math.ceil(READ_SIZE / pieceSize);
      const starts = Array.from({ length: Math.ceil((end - start) / step) }, (_, i) => start + i * step);
      const read = async (at: number): Promise<Bytes> => {
        const stop = Math.min(at + step, end);
        return data instanceof Blob ? readBlob(data.slice(at, stop)) : data.subarray(at, stop);
      };
      // The next read is under way while the caller works on the last.
      for await (const bytes of inOrder(starts, read, 2))
        for (let from = 0; from < bytes.length; from += pieceSize) yield bytes.subarray(from, from + pieceSize);
    },
  };
}

/** May give fewer bytes than were asked for, if the source has shrunk. */
export async function readRange(source: Source, start: number, end: number): Promise<Bytes> {
  const pieces: Bytes[] = [];
  for await (const piece of source.read(start, end)) pieces.push(piece);
  return concat(pieces);
}

/** A failure errors the stream, and never closes it: a closed stream would pass for a whole file. */
export function streamOf(pieces: AsyncGenerator<Bytes>): ReadableStream<Bytes> {
  return new ReadableStream(
    {
      async pull(controller) {
        const next = await pieces.next();
        if (next.done) controller.close();
        else controller.enqueue(next.value);
      },
      cancel: async () => void (await pieces.return(undefined)),
    },
    { highWaterMark: 0 },
  );
}

export interface Block {
  index: number;
  bytes: Bytes;
  isLast: boolean;
}

/** Cuts pieces into blocks of one size. Only the last may be shorter, and it is empty only if all the input is. */
export async function* blocksOf(pieces: AsyncIterable<Bytes>, size: number): AsyncGenerator<Block> {
  let parts: Bytes[] = [];
  let filled = 0;
  let index = 0;
  const joined = (): Bytes => (parts.length === 1 && parts[0] ? parts[0] : concat(parts));
  for await (const piece of pieces) {
    for (let at = 0; at < piece.length; ) {
      if (filled === size) {
        yield { index: index++, bytes: joined(), isLast: false };
        [parts, filled] = [[], 0];
      }
      const part = piece.subarray(at, at + size - filled);
      parts.push(part);
      filled += part.length;
      at += part.length;
    }
  }
  yield { index, bytes: joined(), isLast: true };
}

/** WebCrypto is fast only with several operations under way. */
const IN_FLIGHT = 4;

/** Works on a few items at once, and gives the results in order. */
export async function* inOrder<T, R>(
  items: AsyncIterable<T> | Iterable<T>,
  work: (item: T) => Promise<R>,
  inFlight = IN_FLIGHT,
): AsyncGenerator<R> {
  const running: Promise<R>[] = [];
  for await (const item of items) {
    const result = work(item);
    // Its failure is thrown when its turn comes, and must not count as unhandled before then.
    result.catch(() => undefined);
    running.push(result);
    if (running.length === inFlight) yield await present(running.shift());
  }
  // In WebKit, `yield*` over an array waits for ever at a promise that fails.
  for (const result of running) yield await result;
}
