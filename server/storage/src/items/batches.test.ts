import { toHex } from "@polyseal/primitives";
import { BATCH_LIMITS, decodeHeader, hashesIn, itemIdOf, storageRoutes as routes } from "@polyseal/protocol";
import { expect, test, vi } from "vitest";
import { person } from "../people.fixture.ts";
import { breakStep, onEachBackEnd, startWorld } from "../storage.fixture.ts";

const POLICY = "doctor@h.example";
const idOf = ({ header }) => itemIdOf("file", decodeHeader(header));
const wanted = (file) => ({ id: idOf(file), version: 1, hashes: toHex(hashesIn(file.seal)) });
const sealedBy = (sender, count) => Promise.all(Array.from({ length: count }, () => sender.sealed(POLICY)));

onEachBackEnd((backEnd) => {
  test("a batch is stored once however often it comes, and is given only to those who may read each file", async () => {
    const { h, storage, sam } = await startWorld(backEnd);
    const [doctor, nurse] = [
      await person(storage, "d@h.example", h, ["doctor"]),
      await person(storage, "n@h.example", h, ["nurse"]),
    ];
    const files = [...(await sealedBy(sam, 3)), await sam.sealed(null)];
    await Promise.allSettled([1, 2].map(() => sam.call(routes.storeBatch, { files })));
    await sam.call(routes.storeBatch, { files });
    expect((await sam.list()).sort()).toEqual(files.map(idOf).sort());
    expect(await sam.used()).toBe(files.reduce((total, { header, blob }) => total + header.length + blob.length, 0));

    await sam.call(routes.trash, { ids: [idOf(files[1])] });
    const asked = { files: files.map(wanted).with(2, { ...wanted(files[2]), hashes: "0".repeat(64) }) };
    const given = async (reader) => (await reader.call(routes.readBatch, asked)).blobs;
    expect(await given(sam)).toEqual([files[0].blob, files[1].blob, null, files[3].blob]);
    expect([await given(doctor), await given(nurse)]).toEqual([
      [files[0].blob, null, null, null],
      [null, null, null, null],
    ]);
    expect((await sam.call(routes.downloads, { id: idOf(files[0]) })).downloads).toMatchObject([{ id: doctor.id }]);
    expect(await storage.faults()).toEqual([]);
  });

  test("one bad file, or a failure at any step, stores none of a batch and holds no room", async () => {
    const { h, storage, sam } = await startWorld(backEnd);
    const [good, other] = await sealedBy(sam, 2);
    const eve = await person(storage, "eve@h.example", h);
    const send = (file) => sam.call(routes.storeBatch, { files: [good, file] });
    for (const [bad, code] of [
      [{ ...other, blob: good.blob }, "bad-chunk"],
      [await eve.sealed(POLICY), "forged-sender"],
      [await sam.sealed(POLICY, [h], { version: 2 }), "bad-input"],
      [await sam.sealed(POLICY, [h], { parent: "0".repeat(40) }), "not-found"],
      [await sam.sealed(POLICY, [h], {}, BATCH_LIMITS.fileSize + 1), "limit-exceeded"],
      [good, "conflict"],
    ])
      await expect(send(bad), code).rejects.toMatchObject({ code });
    for (const step of ["insert on uploads", "insert on items", "insert on versions"]) {
      const cure = await breakStep(storage, step);
      await expect(send(other), step).rejects.toMatchObject({ code: "internal" });
      await cure();
    }
    const spies = storage.instances.map(({ blobs }) => vi.spyOn(blobs, "write").mockRejectedValue(new Error("EIO")));
    await expect(send(other)).rejects.toMatchObject({ code: "internal" });
    for (const spy of spies) spy.mockRestore();
    expect([await sam.list(), await sam.used(), await storage.blobs()]).toEqual([[], 0, []]);

    await send(other);
    expect([await sam.read(idOf(other)), await storage.faults()]).toEqual([other.blob, []]);
  });
});
