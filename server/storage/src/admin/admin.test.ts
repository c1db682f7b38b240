import { storageAdminRoutes as admin, CLOCK_SKEW, storageRoutes as routes } from "@polyseal/protocol";
import { expect, test } from "vitest";
import { person } from "../people.fixture.ts";
import { onEachBackEnd, signer, startStorage } from "../storage.fixture.ts";

const SAM = "sam@h.example";

onEachBackEnd((backEnd) => {
  async function setUp() {
    const [h, u] = [await signer("h.example"), await signer("u.example")];
    const storage = await startStorage(backEnd, [h, u], { organisationQuotas: new Map([[h.name, 50_000]]) });
    const [root, sam, eve] = await Promise.all(
      ["root", "sam", "e_e"].map((name) => person(storage, `${name}@h.example`, h)),
    );
    return { h, u, storage, root, sam, eve, namesake: await person(storage, SAM, u) };
  }

  test("an admin sees the accounts of their own organisation, the largest first, and a search is only text", async () => {
    const { root, sam, eve, namesake } = await setUp();
    await Promise.all([sam.reserve(100), eve.reserve(200), namesake.reserve(90_000)]);
    const usage = async (query) => root.call(admin.usage, { warrant: await root.warrant("usage"), ...query });
    expect(await usage()).toMatchObject({
      used: 300,
      quota: 50_000,
      total: 2,
      accounts: [
        { id: eve.id, used: 200 },
        { id: SAM, used: 100 },
      ],
    });
    const totals = await Promise.all(
      ["SAM", "_", "%", "\\", "\0", "' or 1=1 --"].map(async (search) => (await usage({ search })).total),
    );
    expect([totals, (await usage({ offset: 1 })).accounts.length]).toEqual([[1, 1, 0, 0, 0, 0], 1]);
  });

  test("only the organisation's own fresh warrant for that action and device will do", async () => {
    const { h, u, storage, root, sam } = await setUp();
    const id = await sam.put(null);
    const warrants = [
      root.warrant("files", SAM),
      root.warrant("delete"),
      root.warrant("delete", SAM, { device: sam.device }),
      root.warrant("delete", SAM, { issued: storage.clock.now - CLOCK_SKEW - 1 }),
      root.warrant("delete", SAM, { authority: h.name }, u),
      root.warrant("delete", SAM, {}, u),
      root.credential(h),
    ];
    for (const warrant of await Promise.all(warrants))
      await expect(root.call(admin.delete, { warrant })).rejects.toMatchObject({ code: "not-admin" });
    expect(await sam.list()).toEqual([id]);
  });

  test("deleting a leaver's files takes all that is theirs, and nothing of anyone else's", async () => {
    const { storage, root, sam, eve, namesake } = await setUp();
    const parent = await sam.folder({}, "member@h.example", "member@h.example");
    const [secret, shared] = [await sam.put(null, [], { parent }), await sam.put("nurse@h.example")];
    const [added, elsewhere] = [await eve.put(null, [], { parent }), await namesake.put(null)];
    const guest = await sam.request();
    await Promise.all([sam.upload(new Uint8Array(5), 50), guest.reserve(50)]);

    const { items } = await root.call(admin.files, { warrant: await root.warrant("files", SAM) });
    expect(items.map(({ id, policy }) => [id, policy])).toEqual([
      [shared, "nurse@h.example"],
      [secret, null],
      [parent, "member@h.example"],
    ]);
    const warrant = await root.warrant("delete", SAM);
    expect(await root.call(admin.delete, { warrant, ids: [secret, added, elsewhere] })).toEqual({
      deleted: 1,
      more: false,
    });
    expect(await root.call(admin.delete, { warrant })).toEqual({ deleted: 2, more: false });
    expect([await sam.used(), await eve.list(), await namesake.list()]).toEqual([0, [added], [elsewhere]]);
    expect([(await storage.blobs()).length, await storage.faults()]).toEqual([2, []]);
    await expect(guest.call(routes.previewRequest)).rejects.toMatchObject({ code: "request-closed" });
  });
});
