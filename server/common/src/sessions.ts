import { type Bytes, hash, PolysealError, randomBytes, toBase64Url } from "@polyseal/primitives";
import { signInStatement } from "@polyseal/protocol";
import type { Request } from "express";
import type { Kysely } from "kysely";
import type { BlobColumn } from "./database.ts";

const CHALLENGE_LIFETIME = 2 * 60_000;
const SESSION_LIFETIME = 15 * 60_000;

export interface SessionTables {
  challenges: { challenge: BlobColumn; expires: number };
  sessions: { token_hash: BlobColumn; subject: BlobColumn; expires: number };
}

/** Part of each server's first migration. */
export const SESSION_TABLES = [
  "create table challenges (challenge blob primary key, expires integer not null)",
  "create index challenges_by_expiry on challenges (expires)",
  "create table sessions (token_hash blob primary key, subject blob not null, expires integer not null)",
  "create index sessions_by_expiry on sessions (expires)",
];

/** From an `Authorization` header. Empty if there is none, which matches no stored token. */
export function bearerToken(header: string | undefined): string {
  return /^Bearer (\S+)$/i.exec(header ?? "")?.[1] ?? "";
}

/** Sign-in by a signed challenge, answered with a short-lived bearer token. Only a token's hash is stored. */
export class Sessions<Tables extends SessionTables = SessionTables> {
  readonly #db: Kysely<SessionTables>;
  readonly #origin: string;
  readonly #now: () => number;

  constructor(db: Kysely<Tables>, origin: string, now: () => number) {
    // Kysely's type is invariant in its tables, though one with more tables can answer every query on fewer.
    this.#db = db as unknown as Kysely<SessionTables>;
    this.#origin = origin;
    this.#now = now;
  }

  async challenge(): Promise<Bytes> {
    const challenge = randomBytes(32);
    await this.#db.deleteFrom("challenges").where("expires", "<=", this.#now()).execute();
    await this.#db
      .insertInto("challenges")
      .values({ challenge, expires: this.#now() + CHALLENGE_LIFETIME })
      .execute();
    return challenge;
  }

  /** Spends the challenge, and gives the device key that signed it. Fails with `sign-in-failed`. */
  async redeem(proof: Bytes): Promise<Bytes> {
    const { origin, challenge, deviceKey } = await signInStatement.verify(proof, (content) => content.deviceKey);
    if (origin !== this.#origin) {
      throw new PolysealError(
        "sign-in-failed",
        `This server's URL is ${this.#origin}, and the sign-in was made for another.`,
      );
    }
    const { numDeletedRows } = await this.#db
      .deleteFrom("challenges")
      .where("challenge", "=", challenge)
      .where("expires", ">", this.#now())
      .executeTakeFirst();
    if (numDeletedRows !== 1n)
      throw new PolysealError("sign-in-failed", "The sign-in challenge was used already, or has expired.");
    return deviceKey;
  }

  /** `subject` is whatever the server needs to know the caller again. */
  async open(subject: Bytes): Promise<string> {
    const token = toBase64Url(randomBytes(32));
    await this.#db.deleteFrom("sessions").where("expires", "<=", this.#now()).execute();
    const row = { token_hash: hash("session", token), subject, expires: this.#now() + SESSION_LIFETIME };
    await this.#db.insertInto("sessions").values(row).execute();
    return token;
  }

  /** Fails with `sign-in-required`. */
  async subjectOf(request: Request): Promise<Bytes> {
    const token = bearerToken(request.headers.authorization);
    const row = await this.#db
      .selectFrom("sessions")
      .select("subject")
      .where("token_hash", "=", hash("session", token))
      .where("expires", ">", this.#now())
      .executeTakeFirst();
    if (!row) throw new PolysealError("sign-in-required", "Sign in first: there is no session, or it has expired.");
    return row.subject;
  }
}
