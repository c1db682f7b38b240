import { personToken } from "@polyseal/policy";
import { randomBytes } from "@polyseal/primitives";
import { accessFor, feedRoutes, rosterOf, storageRoutes as routes, tokenHash } from "@polyseal/protocol";
import { expect, test, vi } from "vitest";
import { person, policyOf } from "../people.fixture.ts";
import { onEachBackEnd, startWorld } from "../storage.fixture.ts";
import { removeUnusedRows } from "../upkeep/orphans.ts";

const [ANA, BO] = ["ana@h.example", "bo@h.example"];
const CROWD = Array.from({ length: 5500 }, (_, i) => `guest-${i}@h.example`);
const named = (ids) => ids.map((id) => `person@h.example = "${id}"`).join(" or ");

onEachBackEnd((backEnd) => {
  test("a list's people are let in by an index, and its names are stored and sent once, and only to them", async () => {
    const { h, storage, sam, eve } = await startWorld(backEnd);
    h.publish({ lists: { powers: [randomBytes(32)], format: 3 } });
    await storage.catchUp(h);
    // Bo is named too, but only together with an attribute that he lacks.
    const policy = policyOf(`(doctor@h.example and ${named([BO])}) or ${named([...CROWD, ANA])}`, [h]);
    const bind = () => accessFor(policy, new Map([[h.name, { ...h.descriptor }]]));
    const stanzas = ["policy", "list"].map((kind) => ({ kind, body: randomBytes(100) }));
    const put = async (who, access, carries) =>
      (await who.call(routes.commit, { ...(await who.file(null, [h], { access, stanzas })), roster: carries?.bytes }))
        .id;
    const [ana, bo] = [await person(storage, ANA, h), await person(storage, BO, h)];
    const { feed: cursor } = await ana.call(routes.list, { scope: "all" });

    const access = bind();
    const roster = rosterOf(access);
    await expect(put(sam, access)).rejects.toMatchObject({ code: "roster-needed" });
    const damaged = { bytes: roster.bytes.with(-1, roster.bytes.at(-1) ^ 1) };
    await expect(put(sam, access, damaged)).rejects.toMatchObject({ code: "bad-header" });
    const ids = [await put(sam, access, roster), await put(sam, access)].reverse();
    await expect(put(eve, access)).rejects.toMatchObject({ code: "roster-needed" });
    expect([(await storage.rows("rosters")).length, await storage.faults()]).toEqual([1, []]);

    // A listing looks the caller up, and loads no list to do so.
    await storage.restart();
    const judged = vi.spyOn(storage.storage.policies, "among");
    const listing = await ana.call(routes.list);
    expect([listing.items.map(({ id }) => id), judged.mock.calls.flatMap(([policies]) => [...policies])]).toEqual([
      ids,
      [],
    ]);
    for (const { items } of [listing, await ana.call(feedRoutes.changes, { cursor })])
      expect([Buffer.from(roster.bytes).equals(items[0].roster), items[1].roster === items[0].roster]).toEqual([
        true,
        true,
      ]);
    expect([await bo.list(), await eve.list(), (await ana.read(ids[0])).length]).toEqual([[], [], 148]);
    const refusal = await (await eve.fetch(`/v1/items/${ids[0]}`)).json();
    expect([refusal.code, JSON.stringify(refusal)]).toEqual(["no-access", expect.not.stringMatching(/guest|ana@|bo@/)]);

    h.publish({ epochs: { [tokenHash(personToken(CROWD[7]))]: 2 } });
    await storage.catchUp(h);
    await expect(put(sam, access)).rejects.toMatchObject({ code: "old-epochs" });
    const later = bind();
    await put(sam, later, rosterOf(later));
    for (const route of [routes.trash, routes.purge]) await sam.call(route, { ids });
    await removeUnusedRows(storage.storage);
    expect([(await storage.rows("rosters")).length, await storage.faults()]).toEqual([1, []]);
  });
});
