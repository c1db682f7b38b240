// SQLite runs writers in turn, and PostgreSQL does not. Each check that comes before a write is raced here.

import { randomBytes } from "@polyseal/primitives";
import { decodeHeader, MAX_OPEN_REQUESTS, storageRoutes as routes } from "@polyseal/protocol";
import { expect, test } from "vitest";
import { DAY, person } from "../people.fixture.ts";
import { onEachBackEnd, startWorld } from "../storage.fixture.ts";
import { removeUnusedRows } from "../upkeep/orphans.ts";
import { discardUpload } from "../uploads/uploads.ts";

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));
const codeOf = (promise) =>
  promise.then(
    () => "done",
    ({ code }) => code,
  );
/** How many ended in each way. */
async function race(promises) {
  const tally = {};
  for (const code of await Promise.all(promises.map(codeOf))) tally[code] = (tally[code] ?? 0) + 1;
  return tally;
}

onEachBackEnd((backEnd) => {
  test("one commit sent six times at once acts once, and each is told that it worked", async () => {
    const { storage, sam } = await startWorld(backEnd);
    const file = await sam.file("nurse@h.example");
    expect(await race(Array.from({ length: 6 }, () => sam.call(routes.commit, file)))).toEqual({ done: 6 });
    expect([await sam.used(), await storage.faults()]).toEqual([file.blob.length + file.header.length, []]);
  });

  test("of rival versions, and of rival revisions, one wins", async () => {
    const { storage, sam } = await startWorld(backEnd);
    const first = await sam.file(null);
    await sam.call(routes.commit, first);
    const revisions = await times(6, () => sam.revision(first, null));
    expect(await race(revisions.map((request) => sam.call(routes.revise, request)))).toEqual({ done: 1, conflict: 5 });
    const versions = await times(6, () => sam.file(null, [], { nonce: decodeHeader(first.header).nonce, version: 2 }));
    expect(await race(versions.map((request) => sam.call(routes.commit, request)))).toEqual({ done: 1, conflict: 5 });
    expect(await storage.faults()).toEqual([]);
  });

  test("two folders cannot each move into the other", async () => {
    const { sam } = await startWorld(backEnd);
    for (let round = 0; round < 5; round++) {
      const records = await times(2, () => sam.folderRecord({}));
      const ids = await times(2, async (i) => (await sam.call(routes.createFolder, records[i])).id);
      const moves = await times(2, (i) =>
        sam.revision({ kind: "folder", ...records[i] }, null, { parent: ids[1 - i] }),
      );
      expect(await race(moves.map((move) => sam.call(routes.revise, move)))).toEqual({ done: 1, "bad-input": 1 });
    }
  });

  test("uploads at once cannot pass the quota of an account, an organisation or a request", async () => {
    const { h, storage, sam } = await startWorld(backEnd, { quota: 5000, organisationQuotas: new Map([["*", 9000]]) });
    const guest = await sam.request({ quota: 2000 });
    const reserve = (people) => race(people.map((who) => who.reserve(1000)));
    expect(await reserve(Array(8).fill(guest))).toEqual({ done: 2, "quota-exceeded": 6 });
    expect(await reserve(Array(8).fill(sam))).toEqual({ done: 3, "quota-exceeded": 5 });
    const colleagues = await times(10, (i) => person(storage, `p${i}@h.example`, h));
    expect(await reserve(colleagues)).toEqual({ done: 4, "quota-exceeded": 6 });
    await expect(colleagues[0].reserve(1)).rejects.toMatchObject({
      status: 507,
      message: expect.stringContaining("h.example's storage limit of 8.8 KiB"),
    });
    expect(await storage.faults()).toEqual([]);
  });

  test("requests opened at once cannot pass their limit", async () => {
    const { storage, sam } = await startWorld(backEnd);
    const { request } = await sam.request();
    const [row] = await storage.rows("requests");
    const more = Array.from({ length: MAX_OPEN_REQUESTS - 3 }, (_, i) => ({ ...row, id: `${request.id}${i}` }));
    await storage.storage.db.insertInto("requests").values(more).execute();
    expect(await race(Array.from({ length: 8 }, () => sam.request()))).toEqual({ done: 2, "limit-exceeded": 6 });
  });

  test("a commit that races a cancel or clean-up is whole or is refused", async () => {
    const { h, storage, sam } = await startWorld(backEnd);
    for (let round = 0; round < 12; round++) {
      const file = await sam.file(null, [h]);
      const [upload] = await storage.rows("uploads");
      const rival = new Promise((resolve) => setTimeout(resolve, 3 * round)).then(() =>
        round % 2 ? sam.cancel(file.upload) : discardUpload(storage.storage, upload),
      );
      const stored = await sam
        .call(routes.commit, file)
        .catch(({ code }) => void expect(["not-found", "bad-length"]).toContain(code));
      await rival;
      if (stored) expect(await sam.read(stored.id)).toEqual(file.blob);
      else expect(await storage.blobs()).not.toContain(file.upload);
    }
    expect(await storage.faults()).toEqual([]);
  });

  test("a file keeps its capsule, policy and place while others delete them, and a restored one is not emptied", async () => {
    const { h, storage, sam, eve } = await startWorld(backEnd, { trashDays: 0 });
    const stanzas = [{ kind: "policy", body: randomBytes(900) }];
    for (let round = 0; round < 6; round++) {
      const parent = await sam.folder({}, "member@h.example", "member@h.example");
      const [shared, added] = [
        await eve.file("nurse@h.example", [h], { stanzas }),
        await eve.file(null, [h], { parent }),
      ];
      const [{ id }, outcome] = await Promise.all([
        eve.call(routes.commit, shared),
        codeOf(eve.call(routes.commit, added)),
        sam.call(routes.trash, { ids: [parent] }).then(() => sam.call(routes.purge, { ids: [parent] })),
        removeUnusedRows(storage.storage),
      ]);
      expect([(await eve.call(routes.item, { id })).header, ["done", "not-found"].includes(outcome)]).toEqual([
        shared.header,
        true,
      ]);

      await eve.call(routes.trash, { ids: [id] });
      storage.clock.now += DAY / 1000;
      const [restored] = await Promise.all([
        codeOf(eve.call(routes.restore, { ids: [id] })),
        storage.storage.cleanUp(),
      ]);
      expect([await codeOf(eve.read(id))]).toEqual([restored]);
      if (restored === "done") for (const route of [routes.trash, routes.purge]) await eve.call(route, { ids: [id] });
    }
    expect(await storage.faults()).toEqual([]);
  });
});
