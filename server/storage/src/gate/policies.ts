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

  async read(id: string, db = this.#db): Promise<ResolvedPolicy> {
    const { policy } = await db.selectFrom("policies").select("policy").where("id", "=", id).executeTakeFirstOrThrow();
    return decode(policy, policySchema, "internal", "A stored policy");
  }

  /** Inside a transaction, pass it as `db`. */
  async admits(id: string, holds: Holder, db = this.#db): Promise<boolean> {
    const tree = this.#compiled.get(id) ?? compile(await this.read(id, db));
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
