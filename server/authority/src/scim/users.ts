import { type GlobalId, parseGlobalId, present } from "@polyseal/primitives";
import type { Change } from "../change.ts";
import { setFlag } from "../people/grants.ts";
import { addPerson, knownPerson, setActive } from "../people/people.ts";
import { deleteResource, type ResourceKind, type Stored, saveResource, storedFields } from "./store.ts";
import { asList, type Fields, fieldOf } from "./values.ts";

/** The user name if it is an e-mail address, and else the primary or work address. A user with neither gets no keys. */
function personOf({ userName, emails }: Fields): GlobalId | null {
  const addresses = asList(emails);
  const own = [
    ...addresses.filter((entry) => fieldOf(entry, "primary")),
    ...addresses.filter((entry) => fieldOf(entry, "type") === "work"),
  ];
  for (const text of [userName, ...own.map((entry) => fieldOf(entry, "value"))]) {
    try {
      if (typeof text === "string" && !/#EXT#@/i.test(text)) return parseGlobalId(text);
    } catch {
      // A user name need not be an address.
    }
  }
  return null;
}

export const personBehind = ({ target }: Pick<Stored, "target">): GlobalId | null =>
  target === null ? null : parseGlobalId(target);

async function setGroupFlags(step: Change, userId: string, person: GlobalId, isHeld: boolean): Promise<void> {
  const groups = await step.trx
    .selectFrom("scim_members")
    .innerJoin("scim_resources", "id", "group_id")
    .select("target")
    .where("user_id", "=", userId)
    .execute();
  for (const { target } of groups) await setFlag(step, person, present(target), isHeld);
}

export const users: ResourceKind = {
  name: "User",
  uniqueBy: "userName",

  async write(step, id, old, fields) {
    const [before, after] = [old ? personBehind(old) : null, fields ? personOf(fields) : null];
    // An ID never passes to another, so a change of address is one person leaving and another arriving.
    if (before && before !== after) {
      await setGroupFlags(step, id, before, false);
      await setActive(step, before, false);
    }
    if (!fields) return deleteResource(step, id);
    await saveResource(step, users, id, fields, after);
    if (!after) return;
    await addPerson(step.trx, after);
    if (after !== before) await setGroupFlags(step, id, after, true);
    if (typeof fields.active === "boolean") await setActive(step, after, fields.active, id);
  },

  async read(db, stored) {
    const person = personBehind(stored);
    const isSuspended = person !== null && !(await knownPerson(db, person)).active;
    return { ...storedFields(stored), ...(isSuspended && { active: false }) };
  },
};
