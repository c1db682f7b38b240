import { randomBytes } from "@polyseal/primitives";
import { storageRoutes as routes } from "@polyseal/protocol";
import { describe, expect, test } from "vitest";
import { onEachBackEnd, signer, startWorld } from "../storage.fixture.ts";

const patch = {
  method: "PATCH",
  body: "x",
  headers: { "upload-offset": "0", "content-type": "application/offset+octet-stream" },
};

onEachBackEnd((backEnd) => {
  const setUp = (settings) => startWorld(backEnd, settings);

  describe("a commit", () => {
    test("acts once however often it comes, and its blob can then be read and never changed", async () => {
      const { sam } = await setUp();
      const request = await sam.file(null);
      const { id } = await sam.call(routes.commit, request);
      expect([await sam.call(routes.commit, request), await sam.list()]).toEqual([{ id }, [id]]);
      for (const init of [{ method: "DELETE" }, { method: "HEAD" }, { method: "GET" }, patch])
        expect((await sam.fetch(`/v1/uploads/${request.upload}`, init)).status).toBe(404);
      expect(await sam.read(id)).toEqual(request.blob);
      expect(await sam.read(id, { range: "bytes=116-147" })).toEqual(request.blob.subarray(116));
    });

    test.each([
      [
        "an unfinished upload",
        "bad-length",
        async ({ sam }, { blob }) => ({ upload: await sam.upload(blob.subarray(0, 50), blob.length) }),
      ],
      [
        "another blob than the seal's",
        "bad-chunk",
        async ({ sam }) => ({ upload: await sam.upload(randomBytes(148)) }),
      ],
      ["someone else's upload", "not-found", async ({ eve }, { blob }) => ({ upload: await eve.upload(blob) })],
      ["a wrong signature", "bad-signature", (_, { seal }) => ({ seal: seal.with(-1, seal.at(-1) ^ 1) })],
      ["someone else's header", "forged-sender", ({ eve }) => eve.file(null)],
      [
        "a header that claims another owner",
        "forged-sender",
        ({ sam }) => sam.file(null, [], { owner: { id: "eve@h.example", home: "h.example" } }),
      ],
      [
        "an authority that is not listed",
        "unknown-authority",
        async ({ sam }) => sam.file("a@x.example", [await signer("x.example")]),
      ],
      [
        "another authority of a listed name",
        "wrong-authority-key",
        async ({ sam }) => sam.file("a@h.example", [await signer("h.example")]),
      ],
      [
        "someone else's folder",
        "not-found",
        async ({ sam, eve }) => sam.file(null, [], { parent: await eve.folder() }),
      ],
      ["a second version of nothing", "conflict", ({ sam }) => sam.file(null, [], { version: 2 })],
    ])("of %s is refused", async (_, code, change) => {
      const world = await setUp();
      const request = await world.sam.file(null);
      await expect(
        world.sam.call(routes.commit, { ...request, ...(await change(world, request)) }),
      ).rejects.toMatchObject({ code });
      expect(await world.sam.list()).toEqual([]);
    });
  });

  test("the newest policy gates every version", async () => {
    const { h, sam, eve } = await setUp();
    const nonce = randomBytes(16);
    const id = await sam.put("nurse@h.example", [h], { nonce });
    expect(await eve.list()).toEqual([id]);
    await expect(sam.put("nurse@h.example", [h], { nonce })).rejects.toMatchObject({ code: "conflict" });
    expect(await sam.put("doctor@h.example", [h], { nonce, version: 2 })).toBe(id);
    await expect(eve.call(routes.item, { id, version: 1 })).rejects.toMatchObject({
      code: "no-access",
      details: { policy: { name: "doctor" } },
    });
  });

  test("an upload is its owner's alone, whatever the query says", async () => {
    const { sam, eve } = await setUp();
    const [sams, eves] = [await sam.upload(new Uint8Array(), 10), await eve.upload(new Uint8Array(), 10)];
    for (const init of [{ method: "DELETE" }, { method: "HEAD" }, patch])
      expect((await eve.fetch(`/v1/uploads/${sams}`, init)).status).toBe(404);
    await eve.fetch(`/v1/uploads/${eves}?x=/${sams}`, patch);
    const offset = async (who, id) =>
      (await who.fetch(`/v1/uploads/${id}`, { method: "HEAD" })).headers.get("upload-offset");
    expect([await offset(sam, sams), await offset(eve, eves)]).toEqual(["0", "1"]);
  });

  test("limits are named, uploads in progress count, and a cancelled or abandoned one frees its room", async () => {
    const { h, storage, sam } = await setUp({ quota: 3000, maxFileSize: 2048 });
    const reserve = (size) => sam.upload(new Uint8Array(), size);
    const kept = await sam.put(null);
    await expect(reserve(2097)).rejects.toMatchObject({
      code: "limit-exceeded",
      message: expect.stringContaining("2 KiB"),
    });
    const first = await reserve(2000);
    await expect(reserve(2000)).rejects.toMatchObject({
      code: "quota-exceeded",
      message: expect.stringContaining("2.9 KiB"),
    });
    await sam.fetch(`/v1/uploads/${first}`, { method: "DELETE" });
    await reserve(2000);

    storage.clock.now += 8 * 24 * 3600_000;
    await storage.storage.cleanUp();
    await sam.signIn(sam.credential(h));
    expect(await storage.blobs()).toHaveLength(1);
    expect(await sam.read(kept)).toHaveLength(148);
    expect(await reserve(2000)).toHaveLength(40);
  });

  test("folders nest 64 deep, and a long list comes in pages", async () => {
    const { sam } = await setUp();
    const ids = [];
    for (let i = 0; i < 260; i++) ids.unshift(await sam.folder({ parent: i < 64 ? (ids[0] ?? null) : null }));
    await expect(sam.folder({ parent: ids.at(-64) })).rejects.toMatchObject({ code: "limit-exceeded" });
    const first = await sam.call(routes.list);
    const second = await sam.call(routes.list, { before: first.next });
    expect([[...first.items, ...second.items].map(({ id }) => id), second.next]).toEqual([ids, null]);
  });
});
