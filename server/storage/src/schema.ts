import type { GlobalId } from "@polyseal/primitives";
import type { ItemKind } from "@polyseal/protocol";
import { type BlobColumn, type Migration, SESSION_TABLES, type SessionTables } from "@polyseal/server-common";
import type { Generated, Kysely } from "kysely";

interface Owned {
  owner_id: GlobalId;
  owner_home: string;
}

export interface Tables extends SessionTables {
  /** The last descriptor of each authority. A row outlives its listing, so that a name never passes to another key. */
  authorities: { name: string; fingerprint: string; descriptor: BlobColumn };
  /** `used` counts uploads in progress too. */
  accounts: Owned & { used: number };
  /** Each distinct policy once, so that a listing evaluates each once. */
  policies: { id: string; policy: BlobColumn };
  /** `policy` and `version` are those of the newest version. A private item has no policy. */
  items: Owned & {
    position: Generated<number>;
    id: string;
    kind: ItemKind;
    parent: string | null;
    /** The owner of the folder that a contributor put it in, to whom it is wrapped too. */
    host_id: GlobalId | null;
    host_home: string | null;
    policy: string | null;
    /** A folder's policy for who may add files. */
    contributors: string | null;
    version: number;
    /** When anything about it last changed. */
    changed: number;
    trashed: number | null;
    /** From then on it is served to its owner alone. */
    expires: number | null;
  };
  /** A folder has no blob. */
  versions: {
    item: string;
    version: number;
    revision: number;
    blob: string | null;
    size: number;
    stored: number;
    seal: BlobColumn;
    header: BlobColumn;
  };
  /** Blobs that no version has claimed yet. Only these can be written to or deleted by tus. */
  uploads: Owned & { id: string; size: number; created: number; request: string | null };
  /** Blobs that no row names any longer. A row goes once its blob has, so a crash between the two leaves no orphan. */
  dead_blobs: { id: string };
  /** The first time in each hour that someone other than the owner fetched a version. */
  downloads: { item: string; version: number; reader_id: GlobalId; reader_home: string; hour: number; time: number };
  /** `id` is a hash of the link's token. `used` counts uploads in progress too. */
  requests: Owned & {
    id: string;
    device: string;
    created: number;
    expires: number;
    quota: number;
    used: number;
    sealed: BlobColumn;
  };
}

export type Db = Kysely<Tables>;

export const MIGRATIONS: Migration[] = [
  [
    ...SESSION_TABLES,
    "create table authorities (name text primary key, fingerprint text not null unique, descriptor blob not null)",
    "create table accounts (owner_id text not null, owner_home text not null, used integer not null, primary key (owner_id, owner_home))",
    "create table policies (id text primary key, policy blob not null)",
    `create table items (position integer primary key autoincrement, id text not null unique, kind text not null,
       owner_id text not null, owner_home text not null, parent text references items (id) on delete set null,
       host_id text, host_home text, policy text references policies, contributors text references policies,
       version integer not null, changed integer not null, trashed integer, expires integer)`,
    "create index items_by_parent on items (parent)",
    "create index items_by_change on items (changed)",
    "create index items_in_trash on items (trashed) where trashed is not null",
    "create index items_by_owner on items (owner_id, owner_home)",
    "create index items_by_policy on items (policy)",
    `create table versions (item text not null references items (id), version integer not null, revision integer not null,
       blob text unique, size integer not null, stored integer not null, seal blob not null, header blob not null,
       primary key (item, version))`,
    `create table uploads (id text primary key, owner_id text not null, owner_home text not null, size integer not null,
       created integer not null, request text)`,
    "create table dead_blobs (id text primary key)",
    `create table downloads (item text not null references items (id), version integer not null, reader_id text not null,
       reader_home text not null, hour integer not null, time integer not null,
       primary key (item, version, reader_id, reader_home, hour))`,
    `create table requests (id text primary key, owner_id text not null, owner_home text not null, device text not null,
       created integer not null, expires integer not null, quota integer not null, used integer not null,
       sealed blob not null)`,
    "create index requests_by_owner on requests (owner_id, owner_home)",
  ],
];
