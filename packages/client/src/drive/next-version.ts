// A file can be renamed, moved or reshared while its next version goes up. The header is sent last, so it can follow.

import { print, type ResolvedPolicy } from "@polyseal/policy";
import { hasCode, PolysealError, toHex } from "@polyseal/primitives";
import { storageRoutes } from "@polyseal/protocol";
import { Audience } from "../sealing/audience.ts";
import type { Item } from "./entries.ts";
import { checkReplaceable, inheritedPolicy, stayingPut } from "./inherit.ts";
import type { Run } from "./put-items.ts";
import { fetchOwn, openAll } from "./records.ts";
import { type Ending, type Placed, persist, type UploadOptions } from "./upload.ts";

/** How often the header is made anew while other changes keep overtaking it. */
const MAX_TRIES = 4;

const printed = (policy: ResolvedPolicy | null | undefined): string | null => (policy ? print(policy) : null);
const overtaken = (what: string): PolysealError =>
  new PolysealError("conflict", `${what} while this version was being uploaded. Add the version again.`);

/** A version that was to keep the file's readers takes its new ones. Between two choices, only the person can decide. */
async function audienceAfter(run: Run, before: Item, now: Item): Promise<Audience> {
  const [was, is] = [before, now].map(({ header }) => printed(header.access?.policy));
  const chosen = printed(run.audience.policy);
  if (is === was || is === chosen) return run.audience;
  if (chosen !== was) throw overtaken("The file was given other readers than this version's");
  return Audience.of(run.device, { allowStale: run.options.allowStale }, inheritedPolicy(now, run.options));
}

async function followed(
  run: Run,
  before: Item,
  now: Item,
  placed: Placed,
): Promise<{ audience: Audience; placed: Placed }> {
  if (now.header.version !== before.header.version) throw overtaken("Another version was added");
  if (now.header.revision === before.header.revision) return { audience: run.audience, placed };
  const [was, is] = (await openAll(run, [before, now])).opened.map(({ metadata }) => metadata.name);
  const name = is !== undefined && is !== was ? is : placed.metadata.name;
  const metadata = { ...placed.metadata, name, stale: await checkReplaceable(run, now, undefined) };
  const { parent, alsoFor } = await stayingPut(run, now);
  return { audience: await audienceAfter(run, before, now), placed: { ...placed, parent, alsoFor, metadata } };
}

/** Ends the upload of the version after `before`, with whatever has been done to the file since. */
export function asNextVersion(run: Run, before: Item, planned: Placed): UploadOptions["finish"] {
  const { expires, signal } = run.options;
  return async (send) => {
    let shownTo: string | undefined;
    for (let tries = 1, refusedAt = 0; ; tries++) {
      const now = await persist(() => fetchOwn(run, before.id, "file"), signal);
      const { audience, placed } = await followed(run, before, now, planned);
      // Storage has seen the refused header, so its readers could come by the file key, whatever the next one says.
      const readers = JSON.stringify([audience.policy, placed.alsoFor && toHex(placed.alsoFor)]);
      shownTo ??= readers;
      if (readers !== shownTo) throw overtaken("Who can open the file was changed");
      const follows = now.header.revision;
      const commit: Ending["commit"] = (record) =>
        run.storage.call(storageRoutes.commit, { ...record, follows, expires });
      try {
        return await send({ audience, placed, commit });
      } catch (error) {
        if (!hasCode(error, "conflict") || follows === refusedAt || tries === MAX_TRIES) throw error;
        refusedAt = follows;
      }
    }
  };
}
