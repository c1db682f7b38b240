import { type Entry, type PolysealError, toPolysealError } from "@polyseal/client";
import { proxy, type Remote } from "comlink";
import { Observable } from "../app/observable.ts";
import type { OnProgress, UploadOptions, Vault } from "../worker/vault.ts";
import { save } from "./save.ts";

export interface Transfer {
  key: number;
  direction: "upload" | "download";
  name: string;
  state: "waiting" | "running" | "done" | "failed" | "cancelled";
  done: number;
  total: number;
  started: number;
  /** In storage. An upload has one once it is done. */
  id?: string;
  error?: PolysealError;
  /** Set when the user agrees to seal though an organisation has not been heard from. */
  allowStale?: boolean;
  run(transfer: Transfer, onProgress: OnProgress): Promise<string | undefined>;
}

const AT_ONCE = 3;

export const isActive = ({ state }: Transfer): boolean => state === "waiting" || state === "running";

/** The queue behind the tray. */
export class Transfers extends Observable<Transfer[]> {
  readonly #vault: Remote<Vault>;
  readonly #onUploaded: () => void;
  #nextKey = 0;

  constructor(vault: Remote<Vault>, onUploaded: () => void) {
    super([]);
    this.#vault = vault;
    this.#onUploaded = onUploaded;
    window.addEventListener("beforeunload", (event) => {
      if (this.get().some(isActive)) event.preventDefault();
    });
  }

  upload(file: File, options: UploadOptions): void {
    this.#add({
      direction: "upload",
      name: file.name,
      total: file.size,
      run: async ({ key, allowStale }, onProgress) => {
        const id = await this.#vault.upload(key, file, { ...options, allowStale }, proxy(onProgress));
        this.#onUploaded();
        return id;
      },
    });
  }

  download({ id, name, size }: Entry, sealed = false): void {
    this.#add({
      direction: "download",
      name: sealed ? `${name}.pseal` : name,
      total: size,
      id,
      run: async (transfer, onProgress) => {
        save(await this.#vault.download(transfer.key, id, sealed, proxy(onProgress)), transfer.name);
        return id;
      },
    });
  }

  cancel({ key, state }: Transfer): void {
    if (state === "waiting") this.#change(key, { state: "cancelled" });
    else void this.#vault.cancel(key);
  }

  retry({ key, error }: Transfer): void {
    this.#change(key, { state: "waiting", done: 0, error: undefined, allowStale: error?.code === "stale-descriptor" });
    this.#startNext();
  }

  clearFinished(): void {
    this.update((transfers) => transfers.filter(isActive));
  }

  #add(transfer: Pick<Transfer, "direction" | "name" | "total" | "id" | "run">): void {
    this.update((transfers) => [
      ...transfers,
      { ...transfer, key: this.#nextKey++, state: "waiting", done: 0, started: 0 },
    ]);
    this.#startNext();
  }

  #change(key: number, change: Partial<Transfer>): void {
    this.update((transfers) =>
      transfers.map((transfer) => (transfer.key === key ? { ...transfer, ...change } : transfer)),
    );
  }

  #startNext(): void {
    const next = this.get().find(({ state }) => state === "waiting");
    if (!next || this.get().filter(({ state }) => state === "running").length >= AT_ONCE) return;
    const { key } = next;
    this.#change(key, { state: "running", started: Date.now() });
    next
      .run(next, (done) => this.#change(key, { done }))
      .then(
        (id) => this.#change(key, { state: "done", id }),
        (thrown: unknown) => {
          const error = toPolysealError(thrown);
          this.#change(key, error.code === "cancelled" ? { state: "cancelled" } : { state: "failed", error });
        },
      )
      .finally(() => this.#startNext());
  }
}
