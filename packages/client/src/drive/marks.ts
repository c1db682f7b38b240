// The warnings that a list puts on an entry. Apart from entries.ts, so that a page can ask without loading cryptography.

import type { Entry } from "./entries.ts";

export const isFromRemovedDevice = ({ sender }: Pick<Entry, "sender">): boolean =>
  sender.verified && sender.deviceRemoved;

/** Whether it is this person's, and re-encrypting would do it good. */
export const needsNewKey = ({ isMine, stale, staleVersions }: Entry): boolean => isMine && (stale || staleVersions);
