import { randomBytes } from "@polyseal/primitives";
import { storageRoutes as routes } from "@polyseal/protocol";
import { expect, test } from "vitest";
import { DAY } from "../people.fixture.ts";
import { onEachBackEnd, startWorld } from "../storage.fixture.ts";

const codeOf = (promise) =>
  promise.then(
    () => "done",
    ({ code }) => code,
  );

onEachBackEnd((backEnd) => {
  test("a request's token reaches only its own uploads, and its owner's session does not reach those", async () => {
    const { sam } = await startWorld(backEnd);
    const senders = [sam, await sam.request(), await sam.request()];
    const uploads = await Promise.all(senders.map((who) => who.reserve(10)));
    for (const [i, who] of senders.entries()) {
      for (const upload of uploads.toSpliced(i, 1)) {
        const answers = [await who.patch(upload, 0, "x"), await who.cancel(upload)];
        expect([await who.offset(upload), ...answers.map(({ status }) => status)]).toEqual([null, 404, 404]);
      }
    }
    const [, guest, other] = senders;
    const record = await guest.sealed();
    for (const who of [sam, other])
      expect(await codeOf(guest.call(routes.deliver, { ...record, upload: await who.upload(record.blob) }))).toBe(
        "not-found",
      );
  });

  test("a header without a certificate is taken only as a delivery, in one shape, under the id that its key decides", async () => {
    const { h, sam, eve } = await startWorld(backEnd);
    const guest = await sam.request();
    const shapes = [
      { nonce: randomBytes(16) },
      { parent: await sam.folder() },
      { version: 2 },
      { revision: 2 },
      { owner: { id: eve.id, home: h.name } },
    ];
    for (const changes of shapes)
      expect(await codeOf(guest.call(routes.deliver, await guest.file(null, [], changes)))).toBe("forged-sender");
    const signed = await sam.sealed(null);
    expect(await codeOf(guest.call(routes.deliver, { ...signed, upload: await guest.upload(signed.blob) }))).toBe(
      "forged-sender",
    );

    const file = await guest.file();
    const own = { ...file, kind: "file", newest: 1, upload: await sam.upload(file.blob) };
    for (const route of [routes.commit, routes.revise])
      expect(await codeOf(sam.call(route, own))).toBe("forged-sender");
    const { id } = await guest.call(routes.deliver, file);
    expect([await guest.call(routes.deliver, file), await sam.read(id), await eve.list()]).toEqual([
      { id },
      file.blob,
      [],
    ]);
    expect(await codeOf(guest.call(routes.deliver, await guest.file()))).toBe("conflict");
  });

  test("a sender can neither pass a quota nor make a count negative", async () => {
    const { storage, sam } = await startWorld(backEnd, { quota: 3000 });
    const guest = await sam.request({ quota: 1000 });
    const room = async () => (await guest.call(routes.previewRequest)).room;
    expect([await codeOf(guest.reserve(1001)), await codeOf(guest.reserve(-5))]).toEqual([
      "quota-exceeded",
      "bad-input",
    ]);
    const upload = await guest.reserve(600);
    expect((await guest.patch(upload, 0, new Uint8Array(601))).status).toBe(413);
    await Promise.all(Array.from({ length: 5 }, () => guest.cancel(upload)));
    expect([await room(), await sam.used()]).toEqual([1000, 0]);

    const heavy = await guest.file(null, [], { metadata: new Uint8Array(1000) });
    expect([await codeOf(guest.call(routes.deliver, heavy)), await room()]).toEqual(["quota-exceeded", 852]);
    await sam.reserve(2800);
    await expect(guest.reserve(100)).rejects.toMatchObject({
      message: "The person who asked for these files has no room left for them.",
    });
    expect(await storage.faults()).toEqual([]);
  });

  test("a request takes its unfinished uploads with it when it ends, so its id can start afresh", async () => {
    const { storage, sam, eve } = await startWorld(backEnd);
    const guest = await sam.request();
    const upload = await guest.upload(randomBytes(100), 500);
    expect(await codeOf(eve.request({}, guest.session.token))).toBe("conflict");
    await sam.call(routes.closeRequest, guest.request);
    expect([await codeOf(guest.reserve(1)), await sam.used(), await storage.blobs()]).toEqual([
      "request-closed",
      0,
      [],
    ]);

    await sam.request({}, guest.session.token);
    expect([(await guest.cancel(upload)).status, (await guest.call(routes.previewRequest)).room]).toEqual([
      404, 10_000,
    ]);
    await guest.upload(randomBytes(100), 500);
    storage.clock.now += DAY;
    expect(await codeOf(guest.reserve(1))).toBe("request-closed");
    await storage.storage.cleanUp();
    expect([await storage.blobs(), await storage.rows("requests"), await storage.faults()]).toEqual([[], [], []]);
  });
});
