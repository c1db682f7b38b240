import { ChunkCipher, type Source } from "@polyseal/envelope";
import { BATCH_LIMITS, type StorageInput, signSeal, storageRoutes } from "@polyseal/protocol";
import { Journal } from "./journal.ts";
import type { Outgoing } from "./outgoing.ts";
import { SealedBlob } from "./sealed-blob.ts";
import type { StorageConnection } from "./storage.ts";
import { type Destination, type Placed, sendHeader } from "./upload.ts";

const WORTH_IT_FROM = 8;

export const isSmall = (item: Outgoing): boolean => "source" in item && item.source.size <= BATCH_LIMITS.fileSize;

const countSmall = (items: readonly Outgoing[]): number =>
  items.reduce((count, item) => count + ("children" in item ? countSmall(item.children) : Number(isSmall(item))), 0);

export const worthBatching = (items: readonly Outgoing[]): boolean => countSmall(items) >= WORTH_IT_FROM;

interface Waiting {
  file: StorageInput<"storeBatch">["files"][number];
  signal: AbortSignal | undefined;
  settle(outcome: Promise<unknown>): void;
}

/** Sends small files many to a request. One request is under way at a time, and those sealed meanwhile make the next. */
export class Batches {
  readonly #storage: StorageConnection;
  readonly #expires: number | undefined;
  readonly #waiting: Waiting[] = [];
  #isSending = false;

  constructor(storage: StorageConnection, expires: number | undefined) {
    this.#storage = storage;
    this.#expires = expires;
  }

  /** A batch that fails does so for each of its files, which then tries again or signs anew as it would alone. */
  async upload(destination: Destination, placed: Placed, source: Source, signal?: AbortSignal): Promise<void> {
    const journal = await Journal.open(undefined);
    const sealed = new SealedBlob(source, await ChunkCipher.create(journal.state.fileKey, placed), journal);
    const [blob, hashes] = [await sealed.slice(0, sealed.layout.blobSize), await sealed.hashes()];
    await source.checkUnchanged?.();
    await sendHeader(destination, placed, journal, {
      sign: (header, { signingKey }) => signSeal(header, source.size, hashes, signingKey),
      send: (record) =>
        new Promise((settle) => {
          this.#waiting.push({ file: { ...record, blob }, signal, settle });
          if (!this.#isSending) void this.#drain();
        }),
      signal,
    });
  }

  async #send(batch: Waiting[]): Promise<void> {
    for (const { signal } of batch) signal?.throwIfAborted();
    await this.#storage.call(storageRoutes.storeBatch, {
      files: batch.map(({ file }) => file),
      expires: this.#expires,
    });
  }

  async #drain(): Promise<void> {
    this.#isSending = true;
    while (this.#waiting.length > 0) {
      let bytes = 0;
      const beyond = this.#waiting.findIndex(({ file: { header, blob } }, position) => {
        bytes += header.length + blob.length;
        return position === BATCH_LIMITS.files || (position > 0 && bytes > BATCH_LIMITS.bytes);
      });
      const batch = this.#waiting.splice(0, beyond === -1 ? this.#waiting.length : beyond);
      const outcome = this.#send(batch);
      for (const { settle } of batch) settle(outcome);
      await outcome.catch(() => undefined);
    }
    this.#isSending = false;
  }
}
