import { print, type ResolvedPolicy } from "@polyseal/policy";
import { PolysealError } from "@polyseal/primitives";
import { idSchema, timeSchema } from "@polyseal/protocol";
import * as z from "zod";
import type { Device } from "../device.ts";
import { ProfileRecord } from "../profile/record.ts";
import { Audience, type PolicyOptions } from "../sealing/audience.ts";
import { type BulkOptions, carryOut, concernsOneItem, type Plan, type Reshared, reportOf } from "./bulk.ts";
import { entryOf, type Item, viewpointOf } from "./entries.ts";
import type { AdoptOption } from "./inherit.ts";
import { isFromRemovedDevice } from "./marks.ts";
import { descendantsOf, fetchOwn, type Link, linkOf } from "./records.ts";

export interface ReshareOptions extends PolicyOptions, BulkOptions, AdoptOption {
  /** Also encrypts every version again under a new key, so that a key which someone kept opens nothing in storage. */
  reencrypt?: boolean;
}

const pendingSchema = z.strictObject({
  id: idSchema,
  policy: z.string().nullable(),
  allowUnknown: z.boolean(),
  reencrypt: z.boolean(),
  started: timeSchema,
  /** What has been given a policy of its own since, which finishing must not undo. */
  except: z.array(idSchema),
});
/** A folder's change of policy that broke off. */
export type PendingReshare = z.infer<typeof pendingSchema>;

const printed = (policy: ResolvedPolicy | null | undefined): string | null => (policy ? print(policy) : null);
const pendingIn = ({ store }: Device): ProfileRecord<PendingReshare[]> =>
  new ProfileRecord(store, "reshares", z.array(pendingSchema));

export async function dropReshare(device: Device, id: string): Promise<void> {
  await pendingIn(device).update((all = []) => all.filter((pending) => pending.id !== id));
}

/** Those that still stand, and are not running. One whose folder has had another policy since, or is gone, is dropped. */
export async function pendingReshares(device: Device): Promise<PendingReshare[]> {
  const standing: PendingReshare[] = [];
  for (const pending of (await pendingIn(device).read()) ?? []) {
    if (!(await device.store.ifAlone(`reshare/${pending.id}`, async (isAlone) => isAlone))) continue;
    const folder = await fetchOwn(await linkOf(device), pending.id).catch((error: unknown) =>
      concernsOneItem(error) ? undefined : Promise.reject(error),
    );
    if (folder && printed(folder.header.access?.policy) === pending.policy) standing.push(pending);
    else await dropReshare(device, pending.id);
  }
  return standing;
}

/** Notes a folder's change before it starts, and gives the note of its first try, if this is a later one. */
async function noteStart(device: Device, wanted: PendingReshare): Promise<PendingReshare> {
  let noted = wanted;
  await pendingIn(device).update((all = []) => {
    const earlier = all.find(({ id }) => id === wanted.id);
    if (earlier?.policy === wanted.policy && earlier.reencrypt === wanted.reencrypt) noted = earlier;
    return [...all.filter((other) => other !== earlier), noted];
  });
  return noted;
}

async function noteException(device: Device, id: string): Promise<void> {
  if (!(await pendingIn(device).read())?.length) return;
  await pendingIn(device).update((all = []) =>
    all.map((pending) => (pending.id === id ? pending : { ...pending, except: [...pending.except, id] })),
  );
}

/** A version needs a new key unless it got one after `since`. */
async function planFor(
  device: Device,
  audience: Audience,
  { reencrypt = false, adopt }: ReshareOptions,
  since: number,
): Promise<Plan> {
  const viewpoint = await viewpointOf(device);
  return {
    isDone: (item) =>
      printed(item.header.access?.policy) === printed(audience.policy) &&
      !isFromRemovedDevice(item) &&
      (!reencrypt || (item.header.firstSealed.time >= since && !entryOf(viewpoint, item).stale)),
    audienceOf: async () => audience,
    adopt,
    reencrypt,
  };
}

async function reshareFolder(link: Link, top: Item, audience: Audience, options: ReshareOptions): Promise<Reshared> {
  const { device } = link;
  const { reencrypt = false, allowUnknown = false, signal } = options;
  const wanted = { id: top.id, policy: printed(audience.policy), allowUnknown, reencrypt, started: device.now() };
  const { started, except } = await noteStart(device, { ...wanted, except: [] });
  const plan = await planFor(device, audience, options, started);
  // The folder goes first, so that what is added meanwhile gets the new policy.
  const first = await carryOut(link, [top], plan, { signal });
  if (first.failures[0]) throw first.failures[0].error;
  // The trash too, or restoring a file would bring the old policy back.
  const { items, failures } = await descendantsOf(link, top, "all");
  const own = items.filter(
    ({ id, within, isGuest }) => !isGuest && ![id, ...within].some((one) => except.includes(one)),
  );
  const rest = await carryOut(link, own, plan, options);
  await dropReshare(device, top.id);
  return reportOf(first, { changed: [], failures }, rest);
}

/** Gives a file, or a folder and all of this person's that is below it, a new policy. Without one they become private. */
export async function reshare(device: Device, id: string, options: ReshareOptions): Promise<Reshared> {
  const audience = await Audience.of(device, options);
  const link = await linkOf(device);
  const top = await fetchOwn(link, id);
  await noteException(device, id);
  if (top.kind === "folder") {
    return device.store.ifAlone(`reshare/${id}`, async (isAlone) => {
      // Two at once would leave each file with whichever came last.
      if (!isAlone)
        throw new PolysealError(
          "conflict",
          "Another change of this folder's policy is under way. Stop that one, or wait for it.",
        );
      return reshareFolder(link, top, audience, options);
    });
  }
  const plan = await planFor(device, audience, options, Number.POSITIVE_INFINITY);
  const outcome = await carryOut(link, [top], plan, options);
  if (outcome.changed.length === 0 && outcome.failures[0]) throw outcome.failures[0].error;
  return reportOf(outcome);
}
