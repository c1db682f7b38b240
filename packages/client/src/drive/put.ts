import { checkFileSize, checkMetadata, inOrder, type Metadata, type Source } from "@polyseal/envelope";
import { type Bytes, bytesSchema, deriveKey, hasCode, PolysealError, present, randomBytes } from "@polyseal/primitives";
import {
  type ItemKind,
  itemIdOf,
  MAX_FOLDER_DEPTH,
  sameAccount,
  shortHash,
  type VerifiedItem,
} from "@polyseal/protocol";
import type { Device } from "../device.ts";
import { ProfileRecord } from "../profile/record.ts";
import { Audience, type PolicyOptions } from "../sealing/audience.ts";
import { fetchItem } from "./download.ts";
import { Revisions } from "./revisions.ts";
import { PIECE_SIZE } from "./sealed-blob.ts";
import { StorageConnection } from "./storage.ts";
import { type Destination, type Placed, uploadFile, uploadFolder } from "./upload.ts";

export type Outgoing = { metadata: Metadata } & ({ source: Source } | { children: Outgoing[] });

export interface Stored {
  id: string;
  kind: ItemKind;
  /** The names from the top item down to this one. */
  path: string[];
  size: number;
  version: number;
}

export interface PutOptions extends PolicyOptions {
  /** One of this person's folders to put the items in. */
  parent?: string;
  /** Adds the one file given as the next version of this one, by default under the same policy. */
  replace?: string;
  /** Names the job. After a break, the same items under the same name go on from where they stopped. */
  resumeKey?: string;
  signal?: AbortSignal;
  /** In bytes of content, over all the files. */
  onProgress?: (sent: number, total: number) => void;
  /** Called for each file and folder once storage has it safely. */
  onStored?: (item: Stored) => void;
}

/** Checks every limit before anything is sent, and gives the size of all the content. */
function measure(items: readonly Outgoing[], depth = 1): number {
  let total = 0;
  for (const item of items) {
    checkMetadata(item.metadata);
    if ("source" in item) checkFileSize(item.source.size);
    else if (depth > MAX_FOLDER_DEPTH)
      throw new PolysealError("limit-exceeded", `Folders nest deeper than the limit of ${MAX_FOLDER_DEPTH}.`);
    total += "source" in item ? item.source.size : measure(item.children, depth + 1);
  }
  return total;
}

interface Job extends Destination {
  options: PutOptions;
  /** Each item's nonce comes from this, so a second run gives the same ids and can skip those that are stored. */
  seed: Bytes;
  isResumed: boolean;
  /** Where journals go. Undefined if the job cannot be resumed. */
  prefix: string | undefined;
  replaced: VerifiedItem | undefined;
  advance(bytes: number): void;
}

async function isStored({ device, storage, isResumed }: Job, id: string, version: number): Promise<boolean> {
  if (!isResumed) return false;
  return fetchItem(device, storage, id, version).then(
    () => true,
    (error: unknown) => (hasCode(error, "not-found") ? false : Promise.reject(error)),
  );
}

async function putOne(job: Job, item: Outgoing, parent: string | null, path: string[], twin: number): Promise<Stored> {
  const { device, replaced, options } = job;
  const source = "source" in item ? item.source : undefined;
  const [kind, size] = [source ? ("file" as const) : ("folder" as const), source?.size ?? 0];
  const { metadata } = item;
  // A file that has changed since the last run, or whose policy has, gets another id. A folder's time moves too easily to count.
  const state = JSON.stringify([options.policy, source && [size, metadata.modified, source.stamp]]);
  const placed: Placed = {
    owner: (await device.keyring()).account,
    nonce:
      replaced?.header.nonce ?? deriveKey(job.seed, "put/nonce", parent ?? "", metadata.name, twin, state).slice(0, 16),
    parent: replaced ? replaced.header.parent : parent,
    version: (replaced?.header.version ?? 0) + 1,
    revision: 1,
    metadata,
  };
  const id = itemIdOf(kind, placed);
  let counted = 0;
  const onProgress = (sent: number): void => {
    job.advance(sent - counted);
    counted = sent;
  };
  if (!(await isStored(job, id, placed.version))) {
    // A file that fits one request has nothing to resume.
    const prefix =
      size > PIECE_SIZE && job.prefix && `${job.prefix}${shortHash("put/file", ...path, metadata.name, `${twin}`)}/`;
    const place = prefix ? { store: device.store, prefix, subject: `${id} ${placed.version} ${state}` } : undefined;
    await (source
      ? uploadFile(job, placed, source, place, { signal: options.signal, onProgress })
      : uploadFolder(job, placed));
  }
  onProgress(size);
  await new Revisions(device.store).note([{ id, header: placed }]);
  return { id, kind, path: [...path, metadata.name], size, version: placed.version };
}

async function putAll(job: Job, items: readonly Outgoing[], parent: string | null, path: string[]): Promise<Stored[]> {
  const namesakes = new Map<string, number>();
  const started: Promise<Stored>[] = [];
  const results = inOrder(items, (item) => {
    const twin = namesakes.get(item.metadata.name) ?? 0;
    namesakes.set(item.metadata.name, twin + 1);
    started.push(putOne(job, item, parent, path, twin));
    return present(started.at(-1));
  });

  const stored: Stored[] = [];
  const report = (item: Stored): void => {
    stored.push(item);
    job.options.onStored?.(item);
  };
  try {
    for await (const item of results) report(item);
  } catch (error) {
    // Those already under way may still arrive, and the caller must hear of each that does.
    for (const late of await Promise.allSettled(started.slice(stored.length)))
      if (late.status === "fulfilled") report(late.value);
    throw error;
  }
  const below: Stored[][] = [];
  for (const [i, item] of items.entries()) {
    const folder = present(stored[i]);
    if ("children" in item) below.push(await putAll(job, item.children, folder.id, folder.path));
  }
  return stored.concat(...below);
}

/** Checks, before anything is sent, that an id is one of this person's files or folders. */
async function ownItem(device: Device, storage: StorageConnection, id: string, kind: ItemKind): Promise<VerifiedItem> {
  const item = await fetchItem(device, storage, id);
  if (item.kind !== kind)
    throw new PolysealError("usage", `That id is a ${item.kind}'s, and a ${kind} is needed here.`);
  if (!sameAccount(item.header.owner, (await device.keyring()).account)) {
    throw new PolysealError("no-access", `No access: only its owner, ${item.sender.id}, can add to this ${kind}.`);
  }
  return item;
}

export async function put(device: Device, items: readonly Outgoing[], options: PutOptions): Promise<Stored[]> {
  const total = measure(items);
  if (options.replace !== undefined && (items.length !== 1 || items.some((item) => "children" in item))) {
    throw new PolysealError("usage", "A new version is exactly one file.");
  }
  // A bad policy is refused before storage is asked anything.
  const named = options.policy === undefined ? undefined : await Audience.of(device, options);
  const storage = await StorageConnection.open(device);
  // Storage refuses a wrong folder only at the commit, which is too late for a long upload.
  if (options.parent !== undefined && total > PIECE_SIZE) await ownItem(device, storage, options.parent, "folder");
  const replaced = options.replace === undefined ? undefined : await ownItem(device, storage, options.replace, "file");
  if (!named && replaced?.sender.deviceRemoved) {
    throw new PolysealError(
      "usage",
      "The last version came from a device that has since been removed, so its policy is not kept. Give a policy.",
    );
  }
  const audience = named ?? (await Audience.of(device, options, replaced?.header.access?.policy));
  // Signing in now makes a server that is down fail at once, and not after an upload's retries.
  await storage.withToken(async () => undefined);

  let sent = 0;
  const advance = (bytes: number): void => {
    sent += bytes;
    options.onProgress?.(sent, total);
  };
  const run = async (prefix: string | undefined): Promise<Stored[]> => {
    const record = prefix === undefined ? undefined : new ProfileRecord(device.store, `${prefix}seed`, bytesSchema(32));
    const isResumed = (await record?.read()) !== undefined;
    const seed = (await record?.readOrCreate(() => randomBytes(32))) ?? randomBytes(32);
    const job = { device, storage, audience, options, seed, isResumed, prefix, replaced, advance };
    const stored = await putAll(job, items, options.parent ?? null, []);
    if (prefix) await device.store.removeAll(prefix);
    return stored;
  };
  if (options.resumeKey === undefined) return run(undefined);
  const name = `put/${shortHash("put/job", JSON.stringify([options.resumeKey, options.parent, options.replace]))}/`;
  return device.store.ifAlone(name, (isAlone) => run(isAlone ? name : undefined));
}
