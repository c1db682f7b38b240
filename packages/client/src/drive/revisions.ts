import { PolysealError } from "@polyseal/primitives";
import type { HeaderFields } from "@polyseal/protocol";
import * as z from "zod";
import { ProfileRecord } from "../profile/record.ts";
import type { ProfileStore } from "../profile/store.ts";

type Mark = Pick<HeaderFields, "version" | "revision">;

export type RevisionCheck = (id: string, offered: Mark) => void;

const FIRST: Mark = { version: 1, revision: 1 };
const compare = (a: Mark, b: Mark): number => a.version - b.version || a.revision - b.revision;

/** The newest header that this device has seen of each item, so that storage cannot turn the clock back. */
export class Revisions {
  readonly #record: ProfileRecord<Record<string, Mark>>;

  constructor(store: ProfileStore) {
    // Nothing is older than a first header, so most items never need an entry.
    this.#record = new ProfileRecord(
      store,
      "revisions",
      z.record(z.string(), z.strictObject({ version: z.int(), revision: z.int() })),
    );
  }

  /**
   * Gives a check for headers offered as the newest, which fails with `old-revision`. Take it before asking storage,
   * or an honest answer that crosses with a newer one would fail it.
   */
  async checker(): Promise<RevisionCheck> {
    const seen = await this.#record.read();
    return (id, offered) => {
      if (compare(offered, seen?.[id] ?? FIRST) >= 0) return;
      throw new PolysealError(
        "old-revision",
        "Storage sent an older state of this file than one that this device has already seen.",
      );
    };
  }

  async note(items: readonly { id: string; header: Mark }[]): Promise<void> {
    const newerThan = (seen: Record<string, Mark> | undefined): [string, Mark][] =>
      items
        .filter(({ id, header }) => compare(header, seen?.[id] ?? FIRST) > 0)
        .map(({ id, header: { version, revision } }) => [id, { version, revision }]);
    if (newerThan(await this.#record.read()).length === 0) return;
    await this.#record.update((seen) => ({ ...seen, ...Object.fromEntries(newerThan(seen)) }));
  }
}
