// Revising many items, each with all of its versions.

import { hasCode, toPolysealError } from "@polyseal/primitives";
import { forEachAtOnce } from "../at-once.ts";
import type { Audience } from "../sealing/audience.ts";
import { type Item, isHosted, type OpenItem, type Unreadable, unreadableOf } from "./entries.ts";
import { type AdoptOption, stayingPut } from "./inherit.ts";
import { type OnProgress, tally } from "./outgoing.ts";
import { type Failure, fetchItem, type Link, openAll, openItem } from "./records.ts";
import { revise } from "./revise.ts";
import { Revisions } from "./revisions.ts";
import type { Placed } from "./upload.ts";

export interface BulkOptions {
  signal?: AbortSignal;
  /** In files and folders. One that is being sent again counts by its part. */
  onProgress?: OnProgress;
}

export interface Reshared {
  /** The ids of the files and folders that got a new header. */
  changed: string[];
  /** Those that could not be changed, or not in every version, and why. */
  skipped: Unreadable[];
}

export interface Plan extends AdoptOption {
  /** Whether this version already is as wanted, as after a run that broke off. */
  isDone(item: OpenItem): boolean;
  audienceOf(item: OpenItem): Promise<Audience>;
  reencrypt: boolean;
}

export interface Outcome {
  changed: string[];
  failures: Failure[];
}

export const reportOf = (...outcomes: Outcome[]): Reshared => ({
  changed: outcomes.flatMap(({ changed }) => changed),
  skipped: outcomes.flatMap(({ failures }) => failures.map(({ id, error }) => unreadableOf(id, error))),
});

/** Whether the other items may fare better. */
export const concernsOneItem = (error: unknown): boolean =>
  toPolysealError(error).kind === "damaged" ||
  hasCode(error, "no-access", "not-found", "conflict", "needs-confirmation", "unknown-authority");

/**
 * The newest goes last, so that an item whose newest header is as wanted is finished. An earlier version that cannot be
 * read must not keep the policy from changing, so its failure is thrown only afterwards.
 */
async function reviseVersions(
  link: Link,
  newest: OpenItem,
  plan: Plan,
  { signal, onRevised, onPart }: { signal?: AbortSignal; onRevised(header: Placed): void; onPart(part: number): void },
): Promise<void> {
  const count = newest.header.version;
  const { reencrypt, adopt } = plan;
  const { parent, alsoFor: host } = await stayingPut(link, newest);
  let skipped: unknown;
  for (let version = 1; version <= count; version++) {
    signal?.throwIfAborted();
    try {
      const item = version === count ? newest : await openItem(link, await fetchItem(link, newest.id, version));
      if (plan.isDone(item)) continue;
      const audience = await plan.audienceOf(item);
      const onProgress = (bytes: number): void => onPart((version - 1 + bytes / (item.seal?.length || 1)) / count);
      // A version from before the file went into someone else's folder stays closed to that person.
      const alsoFor = isHosted(item) && item.header.parent === parent ? host : undefined;
      onRevised(await revise(link, item, count, { audience, parent, alsoFor, reencrypt, adopt, signal, onProgress }));
    } catch (error) {
      if (version === count || !concernsOneItem(error)) throw error;
      skipped ??= error;
    }
  }
  if (skipped) throw skipped;
}

/** Goes on past an item that cannot be changed, and stops at a failure that would meet the rest too. */
export async function carryOut(link: Link, items: readonly Item[], plan: Plan, options: BulkOptions): Promise<Outcome> {
  const { opened, failures } = await openAll(link, items);
  const counter = tally(opened.length, options.onProgress);
  const revised = new Map<string, Placed>();
  const one = async (item: OpenItem): Promise<void> => {
    const [onPart, onRevised] = [counter(), (header: Placed) => void revised.set(item.id, header)];
    await reviseVersions(link, item, plan, { signal: options.signal, onRevised, onPart }).catch((error: unknown) => {
      if (!concernsOneItem(error)) throw error;
      failures.push({ id: item.id, error: toPolysealError(error) });
    });
    onPart(1);
  };
  try {
    await forEachAtOnce(opened, one);
  } finally {
    await new Revisions(link.device.store).note([...revised].map(([id, header]) => ({ id, header })));
  }
  return { changed: [...revised.keys()], failures };
}
