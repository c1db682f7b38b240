import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { acceptKeys } from "@polyseal/abe";
import { openSealed } from "@polyseal/primitives";
import { epochOf, keyDeliveryBinding } from "@polyseal/protocol";
import { expect, test } from "vitest";
import { enrolled, startAuthority } from "../authority.fixture.ts";
import { grant, initAuthority, revoke, rotateKey } from "../index.ts";

const [ANA, BO] = ["ana@h.example", "bo@h.example"];
const DOCTOR = "flag\ndoctor";

test("a holder gets any epoch up to the current one, never a later one, and nothing that they do not hold", async () => {
  const h = await startAuthority();
  for (const id of [ANA, BO]) await grant(h, id, ["doctor"]);
  const [ana, bo] = [await enrolled(h, ANA), await enrolled(h, BO)];
  expect((await bo.keys([DOCTOR, 0], [DOCTOR, 1], [DOCTOR, h.now() + 1])).granted).toEqual([0]);

  await revoke(h, BO, ["doctor"]);
  const epoch = epochOf(await h.descriptor(), DOCTOR);
  const wanted = [
    [DOCTOR, 0],
    [DOCTOR, epoch],
    [DOCTOR, epoch + 1],
    ["flag\nnurse", 0],
    [`person\n${BO}`, 0],
    ["member", epoch],
  ];
  expect((await ana.keys(...wanted)).granted).toEqual([0, 1]);
  expect((await bo.keys(...wanted)).granted).toEqual([4]);
});

test("keys travel sealed to the device, and pass the pairing check", async () => {
  const h = await startAuthority();
  const [ana, other] = [await enrolled(h, ANA), await enrolled(h, ANA)];
  const { keyId, sealed } = await ana.keys(["member", 0]);
  expect(await openSealed(other.receiving, sealed, keyDeliveryBinding(keyId, ANA))).toBeUndefined();
  const key = await openSealed(ana.receiving, sealed, keyDeliveryBinding(keyId, ANA));
  const { signingKey, keys } = await h.descriptor();
  expect(acceptKeys({ signingKey, ...keys[0] }, ANA, [{ keyId, token: "member", epoch: 0 }], [key])).toHaveLength(1);
});

test("a new public key comes first, and the old one stays listed", async () => {
  const h = await startAuthority();
  const before = await h.descriptor();
  await rotateKey(h);
  const after = await h.descriptor();
  expect(after.keys).toEqual([expect.not.objectContaining(before.keys[0]), before.keys[0]]);
  expect(after.serial).toBeGreaterThan(before.serial);
});

test("the folder is its owner's alone, and init never overwrites it", async () => {
  const h = await startAuthority();
  expect(
    ["", "authority.keys", "authority.db", "authority.db-wal"].map((name) => statSync(join(h.dir, name)).mode & 0o077),
  ).toEqual([0, 0, 0, 0]);
  const keys = readFileSync(join(h.dir, "authority.keys"));
  await expect(initAuthority(h.dir, h)).rejects.toMatchObject({ code: "output-exists" });
  expect(readFileSync(join(h.dir, "authority.keys"))).toEqual(keys);
  await expect(initAuthority(join(h.dir, "new"), { name: "u.example", url: "https://h.example" })).rejects.toThrow(
    "parent domain",
  );
});
