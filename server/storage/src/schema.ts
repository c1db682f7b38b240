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
    depth: number;
    policy: string | null;
    version: number;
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
  uploads: Owned & { id: string; size: number; created: number };
}

export type Db = Kysely<Tables>;

export const MIGRATIONS: Migration[] = [
  [
    ...SESSION_TABLES,
    "create table authorities (name text primary key, fingerprint text not null unique, descriptor blob not null)",
    "create table accounts (owner_id text not null, owner_home text not null, used integer not null, primary key (owner_id, owner_home))",
    "create table policies (id text primary key, policy blob not null)",
    `create table items (position integer primary key autoincrement, id text not null unique, kind text not null,
       owner_id text not null, owner_home text not null, parent text references items (id), depth integer not null,
       policy text references policies, version integer not null)`,
    "create index items_by_owner on items (owner_id, owner_home)",
    "create index items_by_policy on items (policy)",
    `create table versions (item text not null references items (id), version integer not null, revision integer not null,
       blob text unique, size integer not null, stored integer not null, seal blob not null, header blob not null,
       primary key (item, version))`,
    `create table uploads (id text primary key, owner_id text not null, owner_home text not null, size integer not null,
       created integer not null)`,
  ],
];
