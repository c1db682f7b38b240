import type { Bytes } from "@polyseal/primitives";
import { CLOCK_SKEW, CREDENTIAL_LIFETIME, type Descriptor, descriptorStatement, personHash } from "@polyseal/protocol";
import type { Authority } from "../authority.ts";
import { change, inspect } from "../change.ts";
import { catalogueOf } from "../people/catalogue.ts";
import type { Db } from "../schema.ts";

const DAY = 24 * 3600_000;
const LIFETIME = 8 * DAY;
/** Renewed this often, a descriptor always has a week left when it is fetched. */
const RENEWAL = DAY;

async function describe(authority: Authority, trx: Db): Promise<Descriptor> {
  const { name, url, storage, serial, floor, voided_serial } = await trx
    .selectFrom("authority")
    .selectAll()
    .executeTakeFirstOrThrow();
  const keys = await trx.selectFrom("public_keys").selectAll().orderBy("position", "desc").execute();
  const epochs = await trx.selectFrom("epochs").selectAll().where("epoch", ">", floor).execute();
  // Once every credential that it voids has expired, an entry can go. Time is taken from the clock that dates those.
  const oldest = Math.min(serial, authority.now()) - CREDENTIAL_LIFETIME - 2 * CLOCK_SKEW;
  const voided = await trx
    .selectFrom("people")
    .select(["id", "voided_serial"])
    .where("voided_serial", ">", Math.max(oldest, 0))
    .execute();
  const removed = await trx.selectFrom("devices").select("id").where("removed", "is not", null).orderBy("id").execute();
  return {
    name,
    url,
    signingKey: authority.signingKey.publicBytes,
    keys: keys.map(({ e, y }) => ({ E: e, Y: y })),
    catalogue: await catalogueOf(trx),
    floor,
    epochs: Object.fromEntries(epochs.map((row) => [row.token_hash, row.epoch])),
    voided: {
      all: voided_serial,
      people: Object.fromEntries(voided.map((row) => [personHash(row.id), row.voided_serial])),
    },
    removedDevices: removed.map(({ id }) => id),
    partners: await trx.selectFrom("partners").selectAll().orderBy("name").execute(),
    storage,
    serial,
    expires: serial + LIFETIME,
  };
}

export interface Published {
  serial: number;
  signed: Bytes;
}

/** Gives a function that answers with the current descriptor, and signs again only when the serial has moved. */
export function publisher(authority: Authority): () => Promise<Published> {
  let last: Published | undefined;
  return async () => {
    const { serial } = await inspect(authority, (trx) =>
      trx.selectFrom("authority").select("serial").executeTakeFirstOrThrow(),
    );
    if (authority.now() - serial > RENEWAL) await change(authority, async () => undefined);
    else if (last?.serial === serial) return last;
    const descriptor = await inspect(authority, (trx) => describe(authority, trx));
    last = { serial: descriptor.serial, signed: await descriptorStatement.sign(descriptor, authority.signingKey) };
    return last;
  };
}
