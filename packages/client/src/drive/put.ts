import { PolysealError } from "@polyseal/primitives";
import type { Device } from "../device.ts";
import { Audience, type PolicyOptions } from "../sealing/audience.ts";
import { Batches, worthBatching } from "./batches.ts";
import { type AdoptOption, checkReplaceable, inheritedPolicy, stayingPut, targetOf } from "./inherit.ts";
import { asJob, type InterruptedUpload, type Job } from "./jobs.ts";
import { checkExpiry, measure, type OnProgress, type Outgoing, tally } from "./outgoing.ts";
import { putAll, type Run, type Stored } from "./put-items.ts";
import { fetchOwn, linkOf } from "./records.ts";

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

const hasFolder = (items: readonly Outgoing[]): boolean => items.some((item) => "children" in item);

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

/** Settles where the items go and who they are for, before anything is sent. */
async function prepare(
  device: Device,
  items: readonly Outgoing[],
  options: PutOptions,
): Promise<Omit<Run, keyof Job | "counter">> {
  // A bad policy is refused before storage is asked anything.
  const named = options.policy === undefined ? undefined : await Audience.of(device, options);
  const link = await linkOf(device);

  const target = options.parent === undefined ? undefined : await targetOf(link, options.parent);
  if (target?.alsoFor && hasFolder(items))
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

  return {
    ...link,
    parent,
    alsoFor,
    audience,
    replaced,
    mark,
    options: { ...options, expires },
    readers: JSON.stringify(audience.policy),
    writer: () => device.writer(),
    batches: worthBatching(items) ? new Batches(link.storage, expires) : undefined,
  };
}

export async function put(device: Device, items: readonly Outgoing[], options: PutOptions): Promise<Stored[]> {
  const total = measure(items);
  if (options.replace !== undefined && (items.length !== 1 || hasFolder(items)))
    throw new PolysealError("usage", "A new version is exactly one file.");
  if (options.replace !== undefined && options.parent !== undefined)
    throw new PolysealError("usage", "A new version stays in its file's folder. Move the file first.");
  if (options.inherit && (options.parent ?? options.replace) === undefined)
    throw new PolysealError("usage", "There is no folder whose policy could be taken.");
  checkExpiry(options.expires, device.now());
  // The job is on record from the start, so one that has to wait for a connection or a sign-in can be taken up again.
  return asJob(device.store, describeJob(items, total, options), async (job) => {
    const run = { ...(await prepare(device, items, options)), ...job, counter: tally(total, options.onProgress) };
    return putAll(run, items, run.parent, []);
  });
}
