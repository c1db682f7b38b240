import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { randomBytes } from "@polyseal/primitives";
import { storageRoutes as routes } from "@polyseal/protocol";
import { expect, test, vi } from "vitest";
import { onEachBackEnd, startWorld } from "../storage.fixture.ts";
import { MAX_UPLOAD_REQUEST } from "./receive.ts";
import { MAX_UPLOADS_IN_PROGRESS } from "./uploads.ts";

const MIB = 2 ** 20;
const same = (a, b) => Buffer.compare(a, b) === 0;

/** A PATCH whose body the test sends as it likes. */
function startPatch({ url }, who, id, length) {
  const headers = {
    authorization: `Bearer ${who.session.token}`,
    "tus-resumable": "1.0.0",
    "content-type": "application/offset+octet-stream",
    "upload-offset": "0",
    "content-length": length,
  };
  const request = httpRequest(`${url}/v1/uploads/${id}`, { method: "PATCH", headers, agent: false });
  const status = once(request, "response").then(
    ([response]) => response.resume().statusCode,
    () => "cut off",
  );
  request.on("error", () => undefined).flushHeaders();
  return Object.assign(request, { status });
}

onEachBackEnd((backEnd) => {
  test("pieces of any size make one blob, a piece sent again adds nothing, and every range reads back", async () => {
    const { storage, sam } = await startWorld(backEnd);
    const { blob, ...record } = await sam.sealed(null, [], {}, 2 * MIB + 5);
    const upload = await sam.reserve(blob.length);
    const cuts = [0, 1, 200_000, MIB + 7, blob.length - 40, blob.length];
    for (const [i, start] of cuts.slice(0, -1).entries()) {
      const send = async () => (await sam.patch(upload, start, blob.subarray(start, cuts[i + 1]))).status;
      expect([await send(), await send(), await sam.offset(upload)]).toEqual([204, 409, String(cuts[i + 1])]);
    }
    const { id } = await sam.call(routes.commit, { ...record, upload });
    for (const [start, end] of [
      [0, blob.length],
      [0, 1],
      [1, 200_000],
      [199_999, MIB + 8],
      [blob.length - 1, blob.length],
    ])
      expect(same(await sam.read(id, { range: `bytes=${start}-${end - 1}` }), blob.subarray(start, end))).toBe(true);
    expect(await storage.faults()).toEqual([]);
  });

  test("a connection that hangs neither holds up the client's next try, nor changes the blob when it wakes", async () => {
    const { storage, sam } = await startWorld(backEnd);
    const { blob, ...record } = await sam.sealed(null, [], {}, MIB);
    const upload = await sam.reserve(blob.length);
    const writes = storage.instances.map(({ blobs }) => vi.spyOn(blobs, "write"));
    const stale = startPatch(storage, sam, upload, blob.length);
    stale.write(blob.subarray(0, 300_000));
    await vi.waitFor(() => expect(writes.flatMap(({ mock }) => mock.calls)).toHaveLength(1), { timeout: 30_000 });

    for (let at = 0; at < blob.length; at = Number(await sam.offset(upload)))
      await sam.patch(upload, at, blob.subarray(at));
    const { id } = await sam.call(routes.commit, { ...record, upload });
    stale.end(new Uint8Array(blob.length - 300_000));
    expect([409, "cut off"]).toContain(await stale.status);
    expect([same(await sam.read(id), blob), await storage.faults()]).toEqual([true, []]);
  });

  test("a creation whose answer was lost does not hold room twice", async () => {
    const { storage, sam, eve } = await startWorld(backEnd);
    const create = (who) => who.upload(randomBytes(10), 1000, { "idempotency-key": "one" });
    await create(sam);
    const kept = [await create(eve), await create(sam)];
    expect([await sam.used(), await storage.blobs()]).toEqual([1000, kept.sort()]);
  });

  test("limits on a request are named before its body is read", async () => {
    const { storage, sam } = await startWorld(backEnd);
    const upload = await sam.reserve(2 * MAX_UPLOAD_REQUEST);
    const large = startPatch(storage, sam, upload, MAX_UPLOAD_REQUEST + 1);
    expect(await large.status).toBe(413);
    large.destroy();
    const unmeasured = await sam.patch(upload, 0, ReadableStream.from([randomBytes(5)]));
    expect((await unmeasured.json()).message).toContain("Content-Length");
    await expect(
      sam.call(routes.createFolder, { header: new Uint8Array(4 * MIB), seal: randomBytes(1) }),
    ).rejects.toThrow("limit of 4 MiB");
    expect(
      (await sam.fetch(`/v1/uploads/${upload}`, { method: "HEAD", headers: { "tus-resumable": "0.2.2" } })).status,
    ).toBe(412);
    expect((await sam.cancel("a%00b")).status).toBe(404);

    let sent = 0;
    while (sent < 100 && (await sam.patch(upload, sent, "x")).ok) sent++;
    expect([sent, (await sam.patch(upload, sent, new Uint8Array(MIB))).status]).toEqual([17, 204]);
  });

  test("a guest's unfinished uploads are limited in number, and do not count against the owner's", async () => {
    const { storage, sam } = await startWorld(backEnd);
    const guest = await sam.request();
    await guest.reserve(0);
    const [row] = await storage.rows("uploads");
    const more = Array.from({ length: MAX_UPLOADS_IN_PROGRESS - 1 }, (_, i) => ({ ...row, id: String(i) }));
    await storage.storage.db.insertInto("uploads").values(more).execute();
    await expect(guest.reserve(0)).rejects.toMatchObject({ code: "limit-exceeded" });
    expect(await sam.reserve(0)).toHaveLength(40);
  });
});
