import { type Holder, holderOf } from "@polyseal/policy";
import { authorityNameSchema, bytesSchema, PolysealError, randomBytes } from "@polyseal/primitives";
import {
  type Account,
  accountSchema,
  credentialStatement,
  type Descriptor,
  descriptorStatement,
  fingerprintSchema,
  idSchema,
  originSchema,
  timeSchema,
} from "@polyseal/protocol";
import * as z from "zod";

const membershipSchema = z.strictObject({
  certificate: bytesSchema(),
  status: z.enum(["active", "suspended", "removed"]),
  /** Null before the first sync, and while the membership is not active. */
  credential: bytesSchema().nullable(),
  attributes: z.array(z.strictObject({ name: z.string(), value: z.string().nullable(), until: timeSchema.nullable() })),
  devices: z.array(z.strictObject({ id: idSchema, label: z.string(), enrolled: timeSchema })),
  admin: z.boolean(),
});

const pinSchema = z.strictObject({
  name: authorityNameSchema,
  url: originSchema,
  fingerprint: fingerprintSchema,
  /** Trusted by an invitation or by the user's own word, and not only as a partner of the home authority. */
  direct: z.boolean(),
  /** The last one, as signed. Null for a partner that has never been reached. */
  descriptor: bytesSchema().nullable(),
  membership: membershipSchema.nullable(),
});

export const keyringSchema = z.strictObject({
  account: accountSchema.nullable(),
  /** X25519 secrets, the current one first. No server ever supplies or sees one. */
  personalKeys: z.array(bytesSchema(32)).min(1),
  /** A pin is never dropped or replaced: one name has one signing key. */
  pins: z.array(pinSchema),
});

export type Membership = z.infer<typeof membershipSchema>;
export type Pin = z.infer<typeof pinSchema>;
export type KeyringData = z.infer<typeof keyringSchema>;

export const emptyKeyring = (): KeyringData => ({ account: null, personalKeys: [randomBytes(32)], pins: [] });

export function withPin(data: KeyringData, pin: Pin): KeyringData {
  const isNew = !data.pins.some(({ name }) => name === pin.name);
  return { ...data, pins: isNew ? [...data.pins, pin] : data.pins.map((old) => (old.name === pin.name ? pin : old)) };
}

/** The keyring at one moment, with its signed parts read out. They were verified before they were stored. */
export class Keyring {
  readonly data: KeyringData;
  readonly descriptors: ReadonlyMap<string, Descriptor>;
  /** The tokens that each authority last said this person holds. */
  readonly tokens: ReadonlyMap<string, string[]>;
  readonly holds: Holder;

  constructor(data: KeyringData) {
    this.data = data;
    this.descriptors = new Map(
      data.pins.flatMap(({ name, descriptor }) =>
        descriptor ? [[name, descriptorStatement.readUnverified(descriptor)]] : [],
      ),
    );
    this.tokens = new Map(
      data.pins.flatMap(({ name, membership }) =>
        membership?.credential ? [[name, credentialStatement.readUnverified(membership.credential).tokens]] : [],
      ),
    );
    this.holds = holderOf(this.tokens);
  }

  pin(name: string | undefined): Pin | undefined {
    return this.data.pins.find((pin) => pin.name === name);
  }

  get homeDescriptor(): Descriptor | undefined {
    return this.descriptors.get(this.data.account?.home ?? "");
  }

  /** Those that new files may be sealed to. A former partner stays pinned, but only for checking old files. */
  get trusted(): Pin[] {
    const partners = this.homeDescriptor?.partners ?? [];
    return this.data.pins.filter((pin) => pin.direct || partners.some(({ name }) => name === pin.name));
  }

  /** Fails with `not-enrolled`. */
  get account(): Account {
    if (this.data.account) return this.data.account;
    throw new PolysealError(
      "not-enrolled",
      "This device has not joined an organisation yet. Accept an invitation first.",
    );
  }
}
