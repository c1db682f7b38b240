import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomBytes } from "@polyseal/primitives";
import { decodeHeader, storageRoutes as routes } from "@polyseal/protocol";
import { expect, onTestFinished, test, vi } from "vitest";
import { Bucket } from "../backends/bucket.ts";
import { openStore } from "../backends/store.ts";
import { checkStore, copyBetween, withStore } from "../index.ts";
import { DAY } from "../people.fixture.ts";
import { breakStep, emptyLocation, FOLDER, onEachBackEnd, SERVICES, startWorld } from "../storage.fixture.ts";
import { copyStore } from "./copy.ts";

const TABLES = ["authorities", "policies", "policy_tokens", "capsules", "items", "versions", "downloads", "requests"];

/** Changes a blob of one piece behind the server's back. Without `change`, it deletes it. */
async function damage(storage, id, change) {
  const { dir, blobs } = storage.location;
  if (dir) {
    const path = join(dir, "blobs", id);
    return change ? writeFileSync(path, change(readFileSync(path))) : rmSync(path);
  }
  const bucket = new Bucket(blobs);
  const key = `${id}.0.${(await storage.rows("pieces")).find(({ blob_id }) => blob_id === id).tag}`;
  const bytes = change?.(Buffer.concat(await (await bucket.get(key)).body.toArray()));
  await (bytes ? bucket.put(key, bytes.length, [bytes]) : bucket.delete(key));
  bucket.close();
}

onEachBackEnd((backEnd) => {
  /** A store with something in every table. */
  async function setUp() {
    const world = await startWorld(backEnd);
    const { h, sam, eve } = world;
    const first = await sam.file("nurse@h.example", [h], {}, 2 ** 21);
    const { id } = await sam.call(routes.commit, first);
    await eve.read(id);
    const parent = await sam.folder({}, "member@h.example", "nurse@h.example");
    const second = await sam.file("nurse@h.example", [h], {
      nonce: decodeHeader(first.header).nonce,
      version: 2,
      parent,
    });
    await sam.call(routes.commit, second);
    const guest = await sam.request();
    await guest.call(routes.deliver, await guest.file());
    return { ...world, id, first, second, guest };
  }

  async function open(location, options) {
    const store = await openStore(location, options);
    onTestFinished(store.close);
    return store;
  }

  test("check finds each kind of damage, and a lost blob is reported and not served", async () => {
    const { storage, sam } = await setUp();
    const flip = (at) => (bytes) => Buffer.from(bytes).fill(bytes.at(at) ^ 1, at, at + 1);
    const damaged = [];
    for (const [change, isLost] of [
      [flip(3)],
      [flip(140)],
      [(bytes) => bytes.subarray(0, 100), true],
      [(bytes) => Buffer.concat([bytes, bytes]), true],
      [undefined, true],
    ]) {
      const file = await sam.file(null);
      const { id } = await sam.call(routes.commit, file);
      await damage(storage, file.upload, change);
      damaged.push(id);
      if (isLost) await expect(sam.read(id)).rejects.toMatchObject({ code: "bad-length" });
    }
    const { db } = storage.storage;
    damaged.push(await sam.folder());
    await db
      .updateTable("versions")
      .set({ header_rest: await sam.header(null) })
      .where("item", "=", damaged.at(-1))
      .execute();
    expect((await storage.faults()).map(({ item }) => item).sort()).toEqual(damaged.sort());
    await db.updateTable("accounts").set({ used: 1 }).execute();
    expect((await storage.faults()).flatMap(({ item, message }) => (item ? [] : message))).toEqual([
      "An account's use of room is miscounted: sam@h.example at h.example.",
      "An organisation's use of room is miscounted: h.example.",
    ]);
  });

  test("check does not take a file that is deleted under it for a lost one", async () => {
    const { storage, sam, id } = await setUp();
    const store = await open(storage.location);
    const size = store.blobs.size.bind(store.blobs);
    let deleted = null;
    vi.spyOn(store.blobs, "size").mockImplementation(async (blob) => {
      deleted ??= sam.call(routes.trash, { ids: [id] }).then(() => sam.call(routes.purge, { ids: [id] }));
      return deleted.then(() => size(blob));
    });
    expect(await checkStore(store)).toMatchObject({ versions: 4, faults: [] });
  });

  test("orphans go after a week, and nothing that is live, or still uploading, ever does", async () => {
    const { storage, sam, first } = await setUp();
    const live = await storage.blobs();
    const { blobs } = storage.storage;
    const crash = (id) =>
      expect(
        blobs.write(id, { offset: 0, length: 5, body: [randomBytes(5)] }, () => Promise.reject(new Error("crash"))),
      ).rejects.toThrow("crash");
    await crash("a".repeat(40));
    // On S3, a request that lost a race leaves an object beside those of a live blob.
    if (backEnd === SERVICES) await crash(first.upload);
    await storage.storage.cleanUp();
    expect(await storage.blobs()).toHaveLength(live.length + 1);

    storage.clock.now += 8 * DAY;
    await sam.signIn();
    const uploading = await sam.upload(randomBytes(5), 50);
    await storage.storage.cleanUp();
    const found = [];
    for await (const batch of blobs.scan()) found.push(...batch.map(({ blob }) => blob));
    expect([found.sort(), await storage.faults()]).toEqual([[...live, uploading].sort(), []]);
  });

  test("a database is never served with another's blobs, nor a folder by two servers", async () => {
    const { storage } = await setUp();
    const { dir, blobs, database } = storage.location;
    const refused = { code: "misconfigured" };
    if (dir) {
      await expect(openStore({ dir }, { alone: true })).rejects.toMatchObject({ code: "conflict" });
      await storage.stop();
      for (const lost of ["storage.db", "store-id"]) {
        rmSync(join(dir, lost));
        await expect(storage.restart()).rejects.toMatchObject(refused);
      }
    } else {
      const other = await emptyLocation(SERVICES);
      for (const mixed of [
        { ...other, blobs },
        { ...other, database },
      ])
        await expect(openStore(mixed, { create: true })).rejects.toMatchObject(refused);
    }
  });

  test("a backup made while files are deleted is whole, and its restore serves what was there", async () => {
    const { storage, sam, eve, guest, id, first } = await setUp();
    const [listed, used, room] = [
      await eve.call(routes.list),
      await sam.used(),
      await guest.call(routes.previewRequest),
    ];
    await guest.reserve(500);
    const backup = await emptyLocation(FOLDER);
    const [source, target] = [await open(storage.location), await open(backup, { create: true })];
    vi.spyOn(target.engine, "afterCopy").mockImplementation(async () => {
      for (const route of [routes.trash, routes.purge]) await sam.call(route, { ids: [id] });
      await storage.storage.cleanUp();
    });
    expect(await copyStore(source, target)).toMatchObject({ versions: 4, faults: [] });
    await storage.storage.cleanUp();
    expect(await storage.blobs()).not.toContain(first.upload);
    await expect(copyBetween(backup, storage.location)).rejects.toMatchObject({
      code: expect.stringMatching(/conflict|output-exists/),
    });

    const { cursor: since } = await sam.call(routes.list);
    storage.location = await emptyLocation(backEnd);
    await copyBetween(backup, storage.location);
    await storage.restart();
    await expect(eve.list()).rejects.toMatchObject({ code: "sign-in-required" });
    await Promise.all([sam.signIn(), eve.signIn()]);
    expect([(await eve.call(routes.list)).items, await sam.used(), await guest.call(routes.previewRequest)]).toEqual([
      listed.items,
      used,
      room,
    ]);
    expect(Buffer.compare(await eve.read(id), first.blob)).toBe(0);
    const added = await sam.put(null);
    expect([(await sam.list())[0], await sam.list({ since })]).toEqual([added, expect.arrayContaining([added])]);
  });

  test("a copy that fails at any step is never served, leaves the original alone, and can be run again", async () => {
    const { storage } = await setUp();
    // Always from a folder, as in a move.
    const [from, to] = [await emptyLocation(FOLDER), await emptyLocation(backEnd)];
    await copyBetween(storage.location, from);
    const [source, target] = [await open(from), await open(to, { create: true })];
    const write = target.blobs.write.bind(target.blobs);
    const writes = [
      () => Promise.reject(new Error("disk error")),
      (id, piece, record) => write(id, { ...piece, body: [new Uint8Array(piece.length)] }, record),
    ];
    const steps = [
      ...[...TABLES, "accounts", "organisations"].map(
        (table) => () => breakStep({ storage: target }, `insert on ${table}`),
      ),
      () => breakStep({ storage: target }, "update on items"),
      ...writes.map((broken) => () => vi.spyOn(target.blobs, "write").mockImplementation(broken).mockRestore),
    ];
    for (const step of steps) {
      const cure = await step();
      await expect(copyStore(source, target)).rejects.toThrow(/disk error|not sound/);
      await cure();
      await expect(openStore(to)).rejects.toThrow("did not finish");
    }
    await copyStore(source, target);
    for (const location of [from, to])
      expect(await withStore(location, {}, checkStore)).toMatchObject({ versions: 4, faults: [] });
  });

  test("one damaged file does not stop a backup of the rest", async () => {
    const { storage, second, id } = await setUp();
    await damage(storage, second.upload);
    const backup = await emptyLocation(FOLDER);
    const report = await copyBetween(storage.location, backup);
    expect([report, await withStore(backup, {}, checkStore)]).toMatchObject(
      Array(2).fill({ versions: 4, faults: [{ item: id, version: 2 }] }),
    );
  });
});
