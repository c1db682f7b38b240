import { Capsules } from "@polyseal/abe";
import type { Reader, Writer } from "@polyseal/envelope";
import { type Bytes, Cache, importKeyPair, present, type ReceivingKey, toHex } from "@polyseal/primitives";
import { call, challengeRoute, signInStatement } from "@polyseal/protocol";
import { AttributeKeys } from "./profile/attribute-keys.ts";
import { emptyKeyring, Keyring, type KeyringData, keyringSchema } from "./profile/keyring.ts";
import { ProfileRecord } from "./profile/record.ts";
import type { DeviceKeys, ProfileStore } from "./profile/store.ts";

export interface ClientOptions {
  /** How this device appears in its owner's list of devices. */
  label?: string;
  /** Told what the user should know, when the work can go on all the same. */
  onWarning?: (message: string) => void;
  now?: () => number;
}

/** One device's state: its profile, and what it keeps in memory only. The rest of the SDK is functions over this. */
export class Device {
  readonly store: ProfileStore;
  readonly label: string;
  readonly warn: (message: string) => void;
  readonly now: () => number;
  readonly attributeKeys: AttributeKeys;
  readonly capsules = new Capsules();
  /** Bearer tokens, by the server's origin. `basis` is what the sign-in rested on. */
  readonly sessions = new Map<string, { basis: string; token: Promise<string> }>();
  readonly #record: ProfileRecord<KeyringData>;
  readonly #personalKeys = new Cache<Promise<ReceivingKey>>(64);
  #keyring: Keyring | undefined;
  #keys: { of: string; keys: Promise<DeviceKeys> } | undefined;

  constructor(store: ProfileStore, options: ClientOptions) {
    this.store = store;
    this.label = options.label ?? "";
    this.warn = options.onWarning ?? (() => undefined);
    this.now = options.now ?? Date.now;
    this.attributeKeys = new AttributeKeys(store);
    this.#record = new ProfileRecord(store, "keyring", keyringSchema);
  }

  /** Read afresh each time: another tab or command may have changed it. */
  async keyring(): Promise<Keyring> {
    return this.#view(await this.#record.readOrCreate(emptyKeyring));
  }

  async updateKeyring(change: (current: Keyring) => KeyringData): Promise<Keyring> {
    return this.#view(await this.#record.update((data) => change(this.#view(data ?? emptyKeyring()))));
  }

  async keys(): Promise<DeviceKeys> {
    // A browser can clear its storage under an open page. The new keyring then comes with new device keys.
    const of = toHex(present((await this.keyring()).data.personalKeys.at(-1)));
    if (this.#keys?.of !== of) {
      this.#keys = { of, keys: this.store.deviceKeys() };
      this.sessions.clear();
    }
    return this.#keys.keys;
  }

  /** A fresh challenge from the server at `origin`, signed. */
  async proofFor(origin: string): Promise<Bytes> {
    const { signing } = await this.keys();
    const { challenge } = await call(origin, challengeRoute, {});
    return signInStatement.sign({ origin, challenge, deviceKey: signing.publicBytes }, signing);
  }

  /** The token of the session at `origin`. Signs in if there is none, or if `basis` has changed. */
  session(origin: string, basis: string, signIn: () => Promise<{ token: string }>): Promise<string> {
    const known = this.sessions.get(origin);
    if (known?.basis === basis) return known.token;
    const token = signIn().then((answer) => answer.token);
    token.catch(() => this.sessions.delete(origin));
    this.sessions.set(origin, { basis, token });
    return token;
  }

  async writer(): Promise<Writer> {
    const keyring = await this.keyring();
    return {
      signingKey: (await this.keys()).signing,
      certificate: keyring.pin(keyring.data.account?.home)?.membership?.certificate ?? null,
      personalKey: (await this.#personalKey(present(keyring.data.personalKeys[0]))).publicBytes,
      capsules: this.capsules,
    };
  }

  async reader(): Promise<Reader> {
    const { account, personalKeys } = (await this.keyring()).data;
    return {
      holder: account && { id: account.id, keyFor: await this.attributeKeys.lookUp() },
      personalKeys: await Promise.all(personalKeys.map((secret) => this.#personalKey(secret))),
      capsules: this.capsules,
    };
  }

  #personalKey(secret: Bytes): Promise<ReceivingKey> {
    return this.#personalKeys.obtain(toHex(secret), () => importKeyPair("X25519", secret));
  }

  #view(data: KeyringData): Keyring {
    if (this.#keyring?.data !== data) this.#keyring = new Keyring(data);
    return this.#keyring;
  }
}
