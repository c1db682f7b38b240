// Changes to an item's newest header that leave its policy as it is.

import { checkMetadata } from "@polyseal/envelope";
import { PolysealError } from "@polyseal/primitives";
import type { Device } from "../device.ts";
import { Audience, type PolicyOptions } from "../sealing/audience.ts";
import { type AdoptOption, inheritedPolicy, stayingPut, targetOf } from "./inherit.ts";
import { fetchOwn, linkOf, openItem } from "./records.ts";
import { revise } from "./revise.ts";
import { Revisions } from "./revisions.ts";

export interface Amendment extends AdoptOption, Pick<PolicyOptions, "allowStale" | "allowUnknown"> {
  name?: string;
  /** The folder to move it to, or null for the top. In someone else's, that person can open it too. */
  parent?: string | null;
  /** For a folder: policy text for who may add files, among those who can open it. Null lets nobody. */
  contributors?: string | null;
}

export async function amend(device: Device, ids: readonly string[], change: Amendment): Promise<void> {
  const { name, parent, allowStale, allowUnknown } = change;
  if (name?.trim() === "") throw new PolysealError("bad-input", "A name cannot be empty.");
  if (name !== undefined) checkMetadata({ name, type: "", modified: 0 });
  const contributors =
    typeof change.contributors === "string"
      ? (await Audience.of(device, { policy: change.contributors, allowUnknown, allowStale })).policy
      : change.contributors;
  const link = await linkOf(device);
  const target = parent ? await targetOf(link, parent) : undefined;

  for (const id of ids) {
    const item = await openItem(link, await fetchOwn(link, id, contributors === undefined ? undefined : "folder"));
    if (target?.alsoFor && item.kind === "folder")
      throw new PolysealError("usage", "Only files can be added to someone else's folder, and not folders.");
    if (contributors && !item.header.access)
      throw new PolysealError("usage", "Others can add only to a folder that they can open. Share the folder first.");
    const audience = await Audience.of(device, { allowStale }, inheritedPolicy(item, change));
    const place = parent === undefined ? await stayingPut(link, item) : { parent, alsoFor: target?.alsoFor };
    const header = await revise(link, item, item.header.version, {
      audience,
      ...place,
      name,
      contributors,
      adopt: change.adopt,
    });
    await new Revisions(device.store).note([{ id, header }]);
  }
}
