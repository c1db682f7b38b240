import { type Bytes, equalBytes, PolysealError } from "@polyseal/primitives";
import { type DBSchema, type IDBPDatabase, type IDBPObjectStore, openDB } from "idb";
import { oneAtATime } from "../parallel/one-at-a-time.ts";
import { BrowserIndexStore } from "./browser-index.ts";
import { emptySpool } from "./browser-spool.ts";
import type { IndexStore } from "./index-store.ts";
import { KEY_FORMS, type KeptKeys, keysOf, type ReadBack } from "./kept-keys.ts";
import type { DeviceKeys, ProfileStore } from "./store.ts";

interface Schema extends DBSchema {
  device: { key: "keys"; value: KeptKeys | null };
  records: { key: string; value: Bytes };
}

type Stores<M extends IDBTransactionMode> = {
  [Name in "device" | "records"]: IDBPObjectStore<Schema, ("device" | "records")[], Name, M>;
};

/** A profile in one IndexedDB database. The device's private keys are as hard to read out as the browser allows. */
export class BrowserProfile implements ProfileStore {
  readonly indexStore: IndexStore;
  readonly #name: string;
  readonly #inTurn = oneAtATime();
  #connection: Promise<IDBPDatabase<Schema>> | undefined;

  constructor(name = "polyseal") {
    this.#name = name;
    this.indexStore = new BrowserIndexStore(`${name}/index`);
  }

  async deviceKeys({ replaceLost = false } = {}): Promise<DeviceKeys> {
    const readBack = (): Promise<ReadBack> => this.#transact("readonly", ({ device }) => device.get("keys"));
    let stored = await readBack();
    const known = await keysOf(stored);
    if (known) return known;
    if (stored !== undefined && !replaceLost)
      throw new PolysealError("keys-lost", "This browser cannot read the device keys that it stored.");
    for (const make of KEY_FORMS) {
      await this.#replace(stored, await make());
      stored = await readBack();
      const keys = await keysOf(stored);
      if (keys) return keys;
    }
    throw new PolysealError(
      "bad-data",
      "This browser does not give back the keys that Polyseal stores in it. Update it, or use another. No invitation has been used up.",
    );
  }

  read(name: string): Promise<Bytes | undefined> {
    return this.#transact("readonly", ({ records }) => records.get(name));
  }

  async update(name: string, change: (current: Bytes | undefined) => Bytes): Promise<void> {
    await this.#transact("readwrite", async ({ records }) => records.put(change(await records.get(name)), name));
  }

  removeAll(prefix: string): Promise<void> {
    return this.#transact("readwrite", ({ records }) => records.delete(IDBKeyRange.bound(prefix, `${prefix}\uffff`)));
  }

  async erase(except = ""): Promise<void> {
    await this.#transact("readwrite", async ({ device, records }) => {
      const kept = await records.get(except);
      await Promise.all([device.clear(), records.clear(), kept && records.put(kept, except)]);
    });
    await this.indexStore.erase();
    await emptySpool();
  }

  async ifAlone<T>(name: string, work: (isAlone: boolean) => Promise<T>): Promise<T> {
    return navigator.locks.request(`${this.#name}/${name}`, { ifAvailable: true }, (lock) => work(lock !== null));
  }

  /** Stores the new keys, unless another tab has stored keys of its own since `unusable` was read. */
  async #replace(unusable: ReadBack, made: KeptKeys): Promise<void> {
    await this.#transact("readwrite", async ({ device }) => {
      const current = await device.get("keys");
      if (current && !(unusable && equalBytes(current.signing.publicBytes, unusable.signing.publicBytes))) return;
      await device.put(made, "keys");
    }).catch((error: DOMException) => {
      // A browser that refuses a kind of key is treated like one that takes it and gives nothing back.
      if (error.name !== "DataCloneError") throw error;
    });
  }

  /**
   * Runs one transaction at a time, to its end. If a worker ends with two under way, as a reload can make it, WebKit runs no
   * further transaction on that database, in any tab: https://bugs.webkit.org/show_bug.cgi?id=324094
   */
  #transact<M extends IDBTransactionMode, T>(mode: M, work: (stores: Stores<M>) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      const transaction = (await this.#db()).transaction(["device", "records"], mode, { durability: "strict" });
      const stores = { device: transaction.objectStore("device"), records: transaction.objectStore("records") };
      return work(stores).finally(() => transaction.done);
    });
  }

  #db(): Promise<IDBPDatabase<Schema>> {
    const forget = (): void => {
      void this.#connection?.then((db) => db.close());
      this.#connection = undefined;
    };
    this.#connection ??= openDB<Schema>(this.#name, 1, {
      upgrade(db) {
        db.createObjectStore("device");
        db.createObjectStore("records");
      },
      // The browser is clearing the site's data, or a newer release in another tab is upgrading it.
      blocking: forget,
      terminated: forget,
    }).catch((error: DOMException) => {
      if (error.name === "VersionError")
        throw new PolysealError("newer-release", "A newer Polyseal wrote this browser's keyring. Reload the page.");
      throw new PolysealError("bad-data", `This browser does not let Polyseal store its keys: ${error.message}`);
    });
    return this.#connection;
  }
}
