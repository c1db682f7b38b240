import type { Bytes } from "@polyseal/primitives";
import { AttributeKeys } from "./attribute-keys.ts";
import type { ProfileStore } from "./store.ts";

/**
 * A profile as it would be if another person handed over all their attribute keys. It is for showing that this gains
 * nothing: the pooled keys get past every check of attributes, and then fail in the pairings. Neither profile changes.
 */
export async function borrowingKeys(own: ProfileStore, lender: ProfileStore): Promise<ProfileStore> {
  const changed = new Map<string, Bytes>();
  const read = async (name: string): Promise<Bytes | undefined> => changed.get(name) ?? own.read(name);
  const view: ProfileStore = {
    deviceKeys: () => own.deviceKeys(),
    read,
    async update(name, change) {
      const stored = await read(name);
      changed.set(name, change(changed.get(name) ?? stored));
    },
    removeAll: async () => undefined,
    erase: async () => undefined,
    ifAlone: (_name, work) => work(false),
  };
  await new AttributeKeys(view).copyFrom(new AttributeKeys(lender));
  return view;
}
