import type { Metadata } from "@polyseal/envelope";
import { type Bytes, deriveKey, hasCode, PolysealError, present } from "@polyseal/primitives";
import { BATCH_LIMITS, type ItemKind, itemIdOf, shortHash, storageRoutes } from "@polyseal/protocol";
import { inTurn } from "../at-once.ts";
import type { Device } from "../device.ts";
import { Audience, type PolicyOptions } from "../sealing/audience.ts";
import { Batches, isSmall, worthBatching } from "./batches.ts";
import type { Item } from "./entries.ts";
import { type AdoptOption, checkReplaceable, inheritedPolicy, stayingPut, targetOf } from "./inherit.ts";
import { asJob, type InterruptedUpload, type Job } from "./jobs.ts";
import { Journal } from "./journal.ts";
import { checkExpiry, measure, type OnProgress, type Outgoing, tally, withThumbnail } from "./outgoing.ts";
import { fetchItem, fetchOwn, type Link, linkOf } from "./records.ts";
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

export interface PutOptions extends PolicyOptions, AdoptOption {
  /** The folder to put the items in. In someone else's, that person can open them too. */
  parent?: string;
  /** Without a policy, whether to take that folder's, or the last version's. By default only a new version does. */
  inherit?: boolean;
  /** Adds the one file given as the next version of this one, by default under the same policy. */
  replace?: string;
  /** The text of the policy that the replaced file must still have, or null for private. Fails with `conflict`. */
  ifPolicy?: string | null;
  /** When storage stops serving the items to others. With `inherit`, by default when it stops serving the folder. */
  expires?: number;
  /** Names the job. After a break, the same items under the same name go on from where they stopped. */
  resumeKey?: string;
  signal?: AbortSignal;
  /** In bytes of content, over all the files. */
  onProgress?: OnProgress;
  /** Called for each file and folder once storage has it safely. */
  onStored?: (item: Stored) => void;
}

interface Run extends Job, Omit<Destination, "storage">, Link {
  options: PutOptions;
  /** The policy, and the folder's owner if that is someone else. */
  readers: string;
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
      const terms = { follows: replaced?.header.revision, expires };
      const commit: UploadOptions["commit"] = (record) => storage.call(storageRoutes.commit, { ...record, ...terms });
      await (run.batches && isSmall(item)
        ? run.batches.upload(run, file, item.source, signal)
        : uploadFile(run, file, item.source, { place, signal, onProgress, commit }));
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

async function putAll(run: Run, items: readonly Outgoing[], parent: string | null, path: string[]): Promise<Stored[]> {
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

function describeJob(items: readonly Outgoing[], size: number, options: PutOptions): InterruptedUpload | undefined {
  const { resumeKey, policy, allowUnknown, inherit, parent, replace, ifPolicy, expires } = options;
  const [first] = items;
  if (resumeKey === undefined || !first) return undefined;
  const given = Object.entries({ policy, allowUnknown, inherit, parent, replace, ifPolicy, expires });
  return {
    name: first.metadata.name,
    count: items.length,
    isFolder: "children" in first,
    size,
    options: { resumeKey, ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) },
  };
}

export async function put(device: Device, items: readonly Outgoing[], options: PutOptions): Promise<Stored[]> {
  const total = measure(items);
  const hasFolder = items.some((item) => "children" in item);
  if (options.replace !== undefined && (items.length !== 1 || hasFolder))
    throw new PolysealError("usage", "A new version is exactly one file.");
  if (options.replace !== undefined && options.parent !== undefined)
    throw new PolysealError("usage", "A new version stays in its file's folder. Move the file first.");
  if (options.inherit && (options.parent ?? options.replace) === undefined)
    throw new PolysealError("usage", "There is no folder whose policy could be taken.");
  checkExpiry(options.expires, device.now());
  // A bad policy is refused before storage is asked anything.
  const named = options.policy === undefined ? undefined : await Audience.of(device, options);
  const link = await linkOf(device);

  const target = options.parent === undefined ? undefined : await targetOf(link, options.parent);
  if (target?.alsoFor && hasFolder)
    throw new PolysealError("usage", "Only files can be added to someone else's folder, and not folders.");
  const replaced = options.replace === undefined ? undefined : await fetchOwn(link, options.replace, "file");
  const mark = replaced && (await checkReplaceable(link, replaced, options.ifPolicy));
  const expires = options.expires ?? ((options.inherit && target?.folder.expires) || undefined);
  const model = (options.inherit ?? replaced) ? (replaced ?? target?.folder) : undefined;
  const audience = named ?? (await Audience.of(device, options, model && inheritedPolicy(model, options)));
  const { parent, alsoFor } = replaced
    ? await stayingPut(link, replaced)
    : { parent: options.parent ?? null, ...target };
  // Signing in now makes a server that is down fail at once, and not after an upload's retries.
  await link.storage.withToken(async () => undefined);

  const run = {
    ...link,
    audience,
    options: { ...options, expires },
    alsoFor,
    replaced,
    mark,
    writer: () => device.writer(),
  };
  const [readers, counter] = [JSON.stringify(audience.policy), tally(total, options.onProgress)];
  const batches = worthBatching(items) ? new Batches(link.storage, expires) : undefined;
  return asJob(device.store, describeJob(items, total, options), (job) =>
    putAll({ ...run, ...job, readers, counter, batches }, items, parent, []),
  );
}
