import type { Unlocked } from "@polyseal/envelope";
import type { ResolvedPolicy } from "@polyseal/policy";
import { type ErrorCode, hasCode, PolysealError } from "@polyseal/primitives";
import {
  decodeHeader,
  type ItemKind,
  type StoredItem,
  sameAccount,
  sealedBeforeRemoval,
  type VerifiedItem,
  verifyItem,
} from "@polyseal/protocol";
import type { Keyring } from "../profile/keyring.ts";

/** A file or folder that this device has verified and unlocked. */
export interface Entry {
  id: string;
  kind: ItemKind;
  /** The sender's text. Pass it through `displayText` to show it, and through `safeFileName` to save it. */
  name: string;
  type: string;
  modified: number;
  size: number;
  version: number;
  /** The folder that the item's own signed record names. */
  parent: string | null;
  policy: ResolvedPolicy | null;
  sender: VerifiedItem["sender"];
  isMine: boolean;
  /** Sealed before someone lost one of the policy's attributes. */
  stale: boolean;
  /** When it was uploaded, on storage's word. */
  stored: number;
}

/** Something that storage listed, and this device could not verify or unlock. */
export interface Unreadable {
  id: string;
  code: ErrorCode;
  message: string;
}

/** Takes nothing on storage's word: the id is derived from the signed record, and must be the one asked for. */
export async function verifyStored(keyring: Keyring, stored: StoredItem, id: string): Promise<VerifiedItem> {
  const item = await verifyItem(stored, keyring.descriptors).catch((error: unknown) => {
    const pin = hasCode(error, "untrusted-sender") && keyring.pin(decodeHeader(stored.header).owner?.home);
    throw pin
      ? new PolysealError("unreachable", `Could not reach ${pin.url}, whose key is needed to check the sender.`)
      : error;
  });
  if (item.id !== id) throw new PolysealError("wrong-file", "Storage sent another file than the one with this id.");
  return item;
}

export function entryOf(keyring: Keyring, item: VerifiedItem, { metadata }: Unlocked, stored: number): Entry {
  const { id, kind, header, seal, sender } = item;
  return {
    id,
    kind,
    ...metadata,
    size: seal?.length ?? 0,
    version: header.version,
    parent: header.parent,
    policy: header.access?.policy ?? null,
    sender,
    isMine: sameAccount(header.owner, keyring.data.account),
    stale: sealedBeforeRemoval(header, keyring.descriptors),
    stored,
  };
}
