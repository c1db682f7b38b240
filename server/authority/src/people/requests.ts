import { PolysealError, quote } from "@polyseal/primitives";
import type { Authority } from "../authority.ts";
import { change, transact } from "../change.ts";
import { admittedDevice } from "../devices/devices.ts";
import { findAttribute, grantableName } from "./catalogue.ts";
import { grantIn } from "./grants.ts";

/** Asks the admins for an attribute. Asking again replaces the reason, so nobody can flood the list. */
export function requestAttribute(authority: Authority, device: string, text: string, reason: string): Promise<void> {
  return transact(authority, async ({ trx, now, record }) => {
    const { person } = await admittedDevice(authority, trx, device);
    const name = grantableName(text);
    if (!(await findAttribute(trx, name)))
      throw new PolysealError("bad-input", `${authority.name} has not defined ${quote(name)} yet. Ask its admin.`);
    const row = { person, name, reason, made: now };
    await trx
      .insertInto("requests")
      .values(row)
      .onConflict((conflict) => conflict.columns(["person", "name"]).doUpdateSet(row))
      .execute();
    record("request", person, name, person);
  });
}

/** Grants `name` or `name=value` to whoever asked, or with null declines. */
export function decideRequest(authority: Authority, id: number, attribute: string | null): Promise<void> {
  return change(authority, async (step) => {
    const request = await step.trx.deleteFrom("requests").where("id", "=", id).returningAll().executeTakeFirst();
    if (!request) throw new PolysealError("conflict", "Someone has already decided this request.");
    if (attribute === null) step.record("decline", request.person, request.name);
    else await grantIn(step, request.person, [attribute], null);
  });
}
