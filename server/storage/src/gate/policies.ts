import { compile, type Holder, policySchema, type ResolvedPolicy, type TokenLeaf } from "@polyseal/policy";
import { decode, encode, evaluate, type Tree } from "@polyseal/primitives";
import { shortHash } from "@polyseal/protocol";
import type { Db } from "../schema.ts";

/** The distinct policies in the store. An id is a hash of its policy, so a compiled one never goes out of date. */
export class Policies {
  readonly #db: Db;
  readonly #compiled = new Map<string, Tree<TokenLeaf>>();

  constructor(db: Db) {
    this.#db = db;
  }

  static async save(trx: Db, resolved: ResolvedPolicy): Promise<string> {
    const policy = encode(resolved);
    const id = shortHash("policy", policy);
    await trx
      .insertInto("policies")
      .values({ id, policy })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return id;
  }

  async read(id: string): Promise<ResolvedPolicy> {
    const { policy } = await this.#db
      .selectFrom("policies")
      .select("policy")
      .where("id", "=", id)
      .executeTakeFirstOrThrow();
    return decode(policy, policySchema, "internal", "A stored policy");
  }

  async admits(id: string, holds: Holder): Promise<boolean> {
    const tree = this.#compiled.get(id) ?? compile(await this.read(id));
    this.#compiled.set(id, tree);
    return evaluate(tree, holds);
  }

  async admitting(holds: Holder): Promise<string[]> {
    const ids: string[] = [];
    for (const { id } of await this.#db.selectFrom("policies").select("id").execute()) {
      if (await this.admits(id, holds)) ids.push(id);
    }
    return ids;
  }
}
