import {
  type DriveChange,
  type IndexedEntry,
  type PolysealError,
  toPolysealError,
  type Unreadable,
} from "@polyseal/client";
import type { QueryClient } from "@tanstack/react-query";
import { proxy, type Remote } from "comlink";
import { Observable } from "../app/observable.ts";
import type { DriveVault } from "../worker/drive-vault.ts";

export type Place = "mine" | "shared" | "trash" | { folder: string };
export type Entries = ReadonlyMap<string, IndexedEntry>;

export interface DriveState {
  entries: Entries;
  unreadable: Unreadable[];
  isComplete: boolean;
  /** Why the last look at storage failed, if it did. */
  error?: PolysealError;
}

const LOOK_EVERY = 3000;
const SYNC_EVERY = 15_000;
/** Only a whole listing shows what is no longer shared. It is read as often as its size allows: this long for each item. */
const WHOLE_PER_ITEM = 30;

/** The page's copy of the listing, which the worker keeps up to date. */
export class DriveStore extends Observable<DriveState> {
  readonly #vault: Remote<DriveVault>;
  readonly #queries: QueryClient;
  #queue: Promise<unknown>;
  #waiting: { wish: { all: boolean; sync: boolean }; done: Promise<void> } | undefined;
  #synced = 0;
  #readWhole = 0;

  constructor(vault: Remote<DriveVault>, queries: QueryClient) {
    super({ entries: new Map(), unreadable: [], isComplete: false });
    this.#vault = vault;
    this.#queries = queries;
    this.#queue = vault.watch(proxy((change) => this.#apply(change)));
  }

  /** Shows a place as soon as it can, and keeps looking for arrivals until the result is called. */
  follow(place: Place): () => void {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isOver = false;
    const look = async (isFirst: boolean): Promise<void> => {
      if (isFirst && !this.get().isComplete && place !== "trash") {
        // The whole listing meets the same failure, and reports it.
        await this.#vault.peek(place).catch(() => undefined);
        this.#synced = Date.now();
        isFirst = false;
      }
      const sync = isFirst || Date.now() - this.#synced > SYNC_EVERY;
      const all = Date.now() - this.#readWhole > this.get().entries.size * WHOLE_PER_ITEM + (sync ? 0 : LOOK_EVERY * 2);
      if (!isOver && document.visibilityState === "visible") await this.refresh({ all, sync });
      if (!isOver) timer = setTimeout(() => look(false), LOOK_EVERY);
    };
    void look(true);
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }

  /** It never fails: the state says what went wrong. Calls that come while one is running share the next. */
  refresh({ all = false, sync = false } = {}): Promise<void> {
    if (!this.#waiting) {
      const wish = { all, sync };
      const done = this.#queue.then(() => this.#read(wish));
      [this.#waiting, this.#queue] = [{ wish, done }, done];
    }
    const { wish, done } = this.#waiting;
    Object.assign(wish, { all: wish.all || all, sync: wish.sync || sync });
    return done;
  }

  /** For after this tab has changed something in storage. */
  async changed(): Promise<void> {
    await Promise.all([this.refresh(), this.#queries.invalidateQueries({ queryKey: ["drive"] })]);
  }

  async #read(wish: { all: boolean; sync: boolean }): Promise<void> {
    this.#waiting = undefined;
    const error = await this.#vault.refresh(wish).then(() => undefined, toPolysealError);
    if (wish.sync) this.#synced = Date.now();
    if (wish.all && !error) this.#readWhole = Date.now();
    await this.#queries.invalidateQueries({ queryKey: ["profile"] });
    if (error?.message !== this.get().error?.message) this.update((state) => ({ ...state, error }));
  }

  #apply({ entries: changed, removed, unreadable, isComplete }: DriveChange): void {
    const before = this.get();
    const isSameTrouble = JSON.stringify(unreadable) === JSON.stringify(before.unreadable);
    if (changed.length + removed.length === 0 && isSameTrouble && isComplete === before.isComplete) return;
    const entries = new Map(before.entries);
    for (const entry of changed) entries.set(entry.id, entry);
    for (const id of removed) entries.delete(id);
    this.update((state) => ({ ...state, entries, unreadable, isComplete }));
  }
}
