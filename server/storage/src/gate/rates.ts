import { PolysealError } from "@polyseal/primitives";
import type { Request } from "express";
import { sql } from "kysely";
import type { Engine } from "../backends/engine.ts";

/** Requests are counted over this many seconds, which is also the longest that a client has to wait. */
const PERIOD = 10;

/** One IPv6 customer has a whole /64. */
export function networkOf(address: string): string {
  if (!address.includes(":") || address.includes(".")) return address.replace(/^::ffff:/i, "").slice(0, 64);
  const [head = [], tail = []] = address.split("::").map((half) => (half ? half.split(":") : []));
  const groups = [...head, ...Array<string>(Math.max(0, 8 - head.length - tail.length)).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16).toString(16))
    .join(":");
}

/** Counts requests: in memory for a lone server, and in the database where instances must count together. */
export class Rates {
  readonly #engine: Engine;
  readonly #now: () => number;
  #local = { period: 0, counts: new Map<string, number>() };

  constructor(engine: Engine, now: () => number) {
    this.#engine = engine;
    this.#now = now;
  }

  get #period(): number {
    return Math.floor(this.#now() / 1000 / PERIOD);
  }

  async #count(caller: string): Promise<number> {
    const period = this.#period;
    if (!this.#engine.isShared) {
      if (this.#local.period !== period) this.#local = { period, counts: new Map() };
      const requests = (this.#local.counts.get(caller) ?? 0) + 1;
      this.#local.counts.set(caller, requests);
      return requests;
    }
    // An instance whose clock is one period behind adds to the newer count, and does not start it again.
    const isCurrent = sql`rates.period - excluded.period between 0 and 1`;
    const { requests } = await this.#engine.db
      .insertInto("rates")
      .values({ caller, period, requests: 1 })
      .onConflict((conflict) =>
        conflict.column("caller").doUpdateSet({
          period: sql`case when ${isCurrent} then rates.period else excluded.period end`,
          requests: sql`case when ${isCurrent} then rates.requests + 1 else 1 end`,
        }),
      )
      .returning("requests")
      .executeTakeFirstOrThrow();
    return requests;
  }

  /** Counts one request of `caller`. A limit of 0 is none. Fails with `rate-limited`. */
  async take(request: Request, caller: string, perSecond: number): Promise<void> {
    if (perSecond === 0 || (await this.#count(caller)) <= perSecond * PERIOD) return;
    const wait = PERIOD - (Math.floor(this.#now() / 1000) % PERIOD);
    request.res?.set("Retry-After", String(wait));
    throw new PolysealError(
      "rate-limited",
      `That is past this storage's limit of ${perSecond * PERIOD} requests in ${PERIOD} seconds. Try again shortly.`,
    );
  }

  async forgetOld(): Promise<void> {
    await this.#engine.db
      .deleteFrom("rates")
      .where("period", "<", this.#period - 1)
      .execute();
  }
}
