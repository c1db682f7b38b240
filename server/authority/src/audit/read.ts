import type { Authority } from "../authority.ts";
import { inspect } from "../change.ts";
import { type AuditEntry, auditRows, verifyChain } from "./audit.ts";

/** Oldest first. It checks nothing. */
export async function* auditLog({ db }: Authority): AsyncGenerator<AuditEntry> {
  for await (const { hash: _hash, ...entry } of auditRows(db)) yield entry;
}

/** Gives the number of entries. Fails with `bad-audit-log`. */
export const verifyAudit = (authority: Authority): Promise<number> =>
  inspect(authority, (trx) => verifyChain(trx, authority.signingKey));
