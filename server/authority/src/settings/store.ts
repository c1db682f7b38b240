import {
  type Bytes,
  type Cipher,
  cipher,
  concat,
  conform,
  deriveKey,
  PolysealError,
  present,
  randomBytes,
  utf8,
} from "@polyseal/primitives";
import { type MailSettings, mailSchema, type ProviderSettings, providerSchema } from "@polyseal/protocol";
import type * as z from "zod";
import type { Authority } from "../authority.ts";
import type { Db } from "../schema.ts";

const NONCE_SIZE = 12;

/** How to reach another server. Its secret is encrypted under a key from the key file, so the database alone gives nothing. */
class Setting<T> {
  readonly #name: string;
  readonly #schema: z.ZodType<T>;

  constructor(name: string, schema: z.ZodType<T>) {
    this.#name = name;
    this.#schema = schema;
  }

  /** Fails with `bad-input`. Fields that the schema lacks are dropped. */
  check(value: unknown): T {
    return conform(value, this.#schema, "bad-input", `The ${this.#name} setting`);
  }

  async read(db: Db): Promise<T | null> {
    const row = await this.#row(db);
    return row ? conform(JSON.parse(row.value), this.#schema, "bad-data", `The stored ${this.#name} setting`) : null;
  }

  /** Both come from one row, so a secret is never paired with a later host. */
  async withSecret(authority: Authority): Promise<(T & { secret: string }) | null> {
    const row = await this.#row(authority.db);
    if (!row) return null;
    const bytes = new Uint8Array(row.secret);
    const opened = await (await this.#cipher(authority)).decrypt(bytes.slice(0, NONCE_SIZE), bytes.slice(NONCE_SIZE));
    return { ...this.check(JSON.parse(row.value)), secret: new TextDecoder().decode(present(opened)) };
  }

  /** The given secret, or else the stored one. That is kept only for the same server: else an admin could have it sent to theirs. */
  async secretFor(authority: Authority, given: string | null, isSameServer: (old: T) => boolean): Promise<string> {
    if (given !== null) return given;
    const old = await this.withSecret(authority);
    if (old && isSameServer(old)) return old.secret;
    throw new PolysealError(
      "bad-input",
      `Give the ${this.#name} secret${old ? " again, since the server has changed" : ""}.`,
      {
        needsSecret: true,
      },
    );
  }

  async write(authority: Authority, trx: Db, value: T, secret: string): Promise<void> {
    const nonce = randomBytes(NONCE_SIZE);
    const sealed: Bytes = concat([nonce, await (await this.#cipher(authority)).encrypt(nonce, utf8(secret))]);
    await this.remove(trx);
    await trx
      .insertInto("settings")
      .values({ name: this.#name, value: JSON.stringify(value), secret: sealed })
      .execute();
  }

  async remove(trx: Db): Promise<void> {
    await trx.deleteFrom("settings").where("name", "=", this.#name).execute();
  }

  #row(db: Db): Promise<{ value: string; secret: Bytes } | undefined> {
    return db.selectFrom("settings").selectAll().where("name", "=", this.#name).executeTakeFirst();
  }

  async #cipher({ keyFile }: Authority): Promise<Cipher> {
    return cipher(deriveKey((await keyFile.read()).signingSecret, "setting", this.#name));
  }
}

export const providerSetting = new Setting<ProviderSettings>("sign-in", providerSchema);
export const mailSetting = new Setting<MailSettings>("mail", mailSchema);
