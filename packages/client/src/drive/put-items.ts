import type { Metadata } from "@polyseal/envelope";
import { type Bytes, deriveKey, hasCode, present } from "@polyseal/primitives";
import { BATCH_LIMITS, type ItemKind, itemIdOf, shortHash, storageRoutes } from "@polyseal/protocol";
import { inTurn } from "../at-once.ts";
import type { Audience } from "../sealing/audience.ts";
import { type Batches, isSmall } from "./batches.ts";
import type { Item } from "./entries.ts";
import type { Job } from "./jobs.ts";
import { Journal } from "./journal.ts";
import { asNextVersion } from "./next-version.ts";
import { type Outgoing, withThumbnail } from "./outgoing.ts";
import type { PutOptions } from "./put.ts";
import { fetchItem, type Link } from "./records.ts";
import { Revisions } from "./revisions.ts";
import { PIECE_SIZE } from "./sealed-blob.ts";
import { type Destination, folderSigner, type Placed, sendHeader, type UploadOptions, uploadFile } from "./upload.ts";

export interface Stored {
  id: string;
  kind: ItemKind;
  /** The names from the top item down to this one. */
  path: string[];
  size: number;
  version: number;
}

/** All that the items of one `put` share. */
export interface Run extends Job, Omit<Destination, "storage">, Link {
  options: PutOptions;
  audience: Audience;
  /** The policy, as part of what decides an id. */
  readers: string;
  parent: string | null;
  alsoFor: Bytes | undefined;
  replaced: Item | undefined;
  mark: Metadata["stale"];
  /** Takes the small files, if there are enough of them to be worth it. */
  batches: Batches | undefined;
  counter(): (done: number) => void;
}

/** What an earlier run stored under this id, if anything. */
async function storedBefore(run: Run, id: string, version: number): Promise<Item | undefined> {
  if (!run.isResumed) return undefined;
  return fetchItem(run, id, version).catch((error: unknown) =>
    hasCode(error, "not-found") ? undefined : Promise.reject(error),
  );
}

async function putOne(run: Run, item: Outgoing, parent: string | null, path: string[], twin: number): Promise<Stored> {
  const { device, storage, replaced, alsoFor } = run;
  const { signal, expires } = run.options;
  const source = "source" in item ? item.source : undefined;
  const [kind, size] = [source ? ("file" as const) : ("folder" as const), source?.size ?? 0];
  const { metadata } = item;
  // A file that has changed since the last run, or whose policy has, gets another id. A folder's time moves too easily to count.
  const state = JSON.stringify([run.readers, source && [size, metadata.modified, source.stamp]]);
  const owner = (await device.keyring()).account;
  const version = (replaced?.header.version ?? 0) + 1;

  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    const nonce =
      replaced?.header.nonce ??
      deriveKey(run.seed, "put/nonce", parent ?? "", metadata.name, twin, state, attempt).slice(0, 16);
    const placed: Placed = { owner, nonce, parent, version, revision: 1, metadata, alsoFor };
    const id = itemIdOf(kind, placed);
    const earlier = await storedBefore(run, id, version);
    // What an earlier run stored and its owner then threw away does not count as uploaded.
    if (earlier?.trashed && !replaced) continue;

    const onProgress = run.counter();
    if (!earlier && "source" in item) {
      const file = { ...placed, metadata: { ...(await withThumbnail(item)), stale: run.mark } };
      // A file that fits one request has nothing to resume.
      const journal = size > PIECE_SIZE && shortHash("put/file", ...path, metadata.name, `${twin}`);
      const place = journal ? await run.placeFor(journal, `${id} ${version} ${state}`) : undefined;
      const commit: UploadOptions["commit"] = (record) => storage.call(storageRoutes.commit, { ...record, expires });
      const finish = replaced && asNextVersion(run, replaced, file);
      await (run.batches && isSmall(item)
        ? run.batches.upload(run, file, item.source, signal)
        : uploadFile(run, file, item.source, { place, signal, onProgress, commit, finish }));
    } else if (!earlier) {
      await sendHeader(run, placed, await Journal.open(undefined), {
        sign: folderSigner(null),
        send: (record) => storage.call(storageRoutes.createFolder, { ...record, expires }),
      });
    }
    onProgress(size);
    if (replaced) await new Revisions(device.store).note([{ id, header: placed }]);
    return { id, kind, path: [...path, metadata.name], size, version };
  }
}

export async function putAll(
  run: Run,
  items: readonly Outgoing[],
  parent: string | null,
  path: string[],
): Promise<Stored[]> {
  const namesakes = new Map<string, number>();
  const stored: Stored[] = [];
  const start = (item: Outgoing): Promise<Stored> => {
    const twin = namesakes.get(item.metadata.name) ?? 0;
    namesakes.set(item.metadata.name, twin + 1);
    return putOne(run, item, parent, path, twin);
  };
  // Small files go two batches at a time, one being sent while the next is sealed, and others four at a time.
  const shareOf = (item: Outgoing): number => 1 / (run.batches && isSmall(item) ? 2 * BATCH_LIMITS.files : 4);
  await inTurn(items, shareOf, start, (item) => {
    stored.push(item);
    run.options.onStored?.(item);
  });
  const below: Stored[][] = [];
  for (const [i, item] of items.entries()) {
    const folder = present(stored[i]);
    if ("children" in item) below.push(await putAll(run, item.children, folder.id, folder.path));
  }
  return stored.concat(...below);
}
