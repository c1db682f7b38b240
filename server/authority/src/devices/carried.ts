// What a person's devices leave here for each other. All of it is encrypted on a device, to keys that no server has.

import { type Bytes, type GlobalId, PolysealError } from "@polyseal/primitives";
import type { Authority } from "../authority.ts";
import type { Db } from "../schema.ts";
import { type Device, ownDevice } from "./devices.ts";

/** For each device, so that a stolen one cannot push out another's. */
const HISTORIES_KEPT = 8;

export async function postReplacement({ db }: Authority, from: Device, to: string, replacement: Bytes): Promise<void> {
  if ((await ownDevice(db, from, to)).removed !== null)
    throw new PolysealError("bad-input", "That device has been removed.");
  await db
    .insertInto("key_replacements")
    .values({ sender: from.id, recipient: to, replacement })
    .onConflict((conflict) => conflict.columns(["recipient", "sender"]).doUpdateSet({ replacement }))
    .execute();
}

export async function replacementsFor(db: Db, device: string): Promise<Bytes[]> {
  const rows = await db.selectFrom("key_replacements").select("replacement").where("recipient", "=", device).execute();
  return rows.map(({ replacement }) => replacement);
}

export function putHistory({ db }: Authority, device: Device, id: string, history: Bytes): Promise<void> {
  return db.transaction().execute(async (trx) => {
    await trx
      .insertInto("key_histories")
      .values({ device: device.id, id, history })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const own = trx.selectFrom("key_histories").select("position").where("device", "=", device.id);
    await trx
      .deleteFrom("key_histories")
      .where("device", "=", device.id)
      .where("position", "not in", own.orderBy("position", "desc").limit(HISTORIES_KEPT))
      .execute();
  });
}

export async function historyIdsOf(db: Db, device: string): Promise<string[]> {
  return (await db.selectFrom("key_histories").select("id").where("device", "=", device).execute()).map(({ id }) => id);
}

/** Those of removed devices too: a recovery code is for when every device is lost. */
export async function historiesOf(db: Db, person: GlobalId): Promise<Bytes[]> {
  const rows = await db
    .selectFrom("key_histories")
    .innerJoin("devices", "devices.id", "device")
    .select("history")
    .where("person", "=", person)
    .orderBy("position", "desc")
    .execute();
  return rows.map(({ history }) => history);
}
