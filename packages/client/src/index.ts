export { serveCapsules } from "@polyseal/abe";
export { checkFileSize, type Metadata, piecesOf, type Source, sourceOf } from "@polyseal/envelope";
export {
  type Bytes,
  displayText,
  type ErrorCode,
  type ErrorDetails,
  type ErrorKind,
  formatSize,
  hasCode,
  listInWords,
  PolysealError,
  present,
  quote,
  toPolysealError,
} from "@polyseal/primitives";
export {
  type AdminAction,
  type AdminInput,
  type AdminOutput,
  describeSender,
  fileLink,
  invitationLink,
  MAX_WEB_IMPORT_BYTES,
  type Partner,
  parseInvitationLink,
  parseItemId,
  type Sender,
} from "@polyseal/protocol";
export { Polyseal, type SyncProblem, type TrustOptions } from "./client.ts";
export { peopleAsCsv, toCsv } from "./csv.ts";
export type { ClientOptions } from "./device.ts";
export type { Devices } from "./devices/devices.ts";
export type { Comparison, Linked, Linking } from "./devices/link.ts";
export { parseRecoveryCode, printRecoveryCode } from "./devices/recovery.ts";
export type { FolderContents, ReadOptions, StoredEntry } from "./drive/download.ts";
export type { Entry, Unreadable } from "./drive/entries.ts";
export type { ListedEntry, Listing } from "./drive/list.ts";
export type { Outgoing, PutOptions, Stored } from "./drive/put.ts";
export { DirectoryNames, safeFileName } from "./file-names.ts";
export { borrowingKeys } from "./profile/borrowing.ts";
export type { ProfileStore } from "./profile/store.ts";
export type { Organisation, Profile } from "./profile/summary.ts";
export type { PolicyAnalysis } from "./sealing/analysis.ts";
export type { PolicyOptions } from "./sealing/audience.ts";
export type { Inspection, Opened } from "./sealing/local.ts";
export type { InvitationPreview } from "./trust/enrol.ts";
export type { LoginOutcome, Logins, Welcome } from "./trust/login.ts";
