import { CLOCK_SKEW, CREDENTIAL_LIFETIME, personHash, storageRoutes as routes, tokenHash } from "@polyseal/protocol";
import { describe, expect, test, vi } from "vitest";
import { person } from "../people.fixture.ts";
import { onEachBackEnd, signer, startStorage } from "../storage.fixture.ts";

const [ANA, SAM] = ["ana@h.example", "sam@h.example"];
const refused = { code: "credential-refused" };
const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });

onEachBackEnd((backEnd) => {
  async function setUp() {
    const [h, u] = [await signer("h.example"), await signer("u.example")];
    const storage = await startStorage(backEnd, [h, u]);
    const sam = await person(storage, SAM, h);
    const shared = await sam.put("doctor@h.example and trial@u.example", [h, u]);
    const ana = await person(storage, ANA, h, null);
    await ana.signIn(ana.credential(h, ["doctor"]), ana.credential(u, ["trial"]));
    return { h, u, storage, sam, ana, shared };
  }

  async function statuses(who, id) {
    return Promise.all(
      [`/v1/items/${id}`, `/v1/files/${id}/versions/1/blob`].map(async (path) => (await who.fetch(path)).status),
    );
  }

  test("a file is listed and served only to its owner and to those who satisfy its policy", async () => {
    const { h, u, storage, sam, ana, shared } = await setUp();
    const secret = await sam.put(null);
    const half = await person(storage, "bo@h.example", h, ["doctor", "trial"]);
    const namesake = await person(storage, SAM, u);
    const nobody = await person(storage, "x@h.example", h, null);

    expect(await Promise.all([sam, ana, half, namesake].map((who) => who.list()))).toEqual([
      [secret, shared],
      [shared],
      [],
      [],
    ]);
    const everyone = [sam, ana, half, namesake, nobody];
    expect(await Promise.all(everyone.map((who) => statuses(who, shared)))).toEqual([
      [200, 200],
      [200, 200],
      [403, 403],
      [403, 403],
      [401, 401],
    ]);
    expect(await Promise.all(everyone.map((who) => statuses(who, secret)))).toEqual([
      [200, 200],
      [404, 404],
      [404, 404],
      [404, 404],
      [401, 401],
    ]);
  });

  describe("a sign-in is refused with", () => {
    test.each([
      ["another device's credential", ({ sam, h }) => [sam.credential(h)]],
      ["no credential from the home authority", ({ ana, u }) => [ana.credential(u)]],
      [
        "a home credential that another authority signed",
        ({ ana, u, h }) => [ana.credential(u, ["doctor"], { authority: h.name })],
      ],
      [
        "a second credential for another ID",
        ({ ana, h, u }) => [ana.credential(h), ana.credential(u, [], { id: SAM })],
      ],
      [
        "a second credential for another device",
        ({ ana, sam, h, u }) => [ana.credential(h), ana.credential(u, [], { device: sam.device })],
      ],
      [
        "an expired credential",
        ({ ana, h, storage }) => [
          ana.credential(h, [], { issued: storage.clock.now - CREDENTIAL_LIFETIME - CLOCK_SKEW - 1 }),
        ],
      ],
      ["a credential without membership", ({ ana, h }) => [ana.credential(h, [], { tokens: [] })]],
    ])("%s", async (_, credentials) => {
      const world = await setUp();
      await expect(world.ana.signIn(...credentials(world))).rejects.toMatchObject(refused);
    });

    test("an authority that is not listed, or that takes a listed one's name", async () => {
      const { h, u, storage } = await setUp();
      const [stranger, impostor] = [await signer("x.example"), await signer(h.name)];
      await expect(person(storage, ANA, stranger)).rejects.toMatchObject(refused);
      await storage.restart([impostor, u]);
      await expect(person(storage, SAM, impostor)).rejects.toMatchObject(refused);
    });
  });

  describe("a removal", () => {
    const voidAna = (authority) =>
      authority.publish({ voided: { all: 0, people: { [personHash(ANA)]: authority.descriptor.serial + 1 } } });

    test("ends an open session by itself, makes the old credential useless, and touches nobody else", async () => {
      const { h, u, storage, sam, ana, shared } = await setUp();
      const old = [ana.credential(h, ["doctor"]), ana.credential(u, ["trial"])];
      voidAna(u);
      await soon(async () => expect(await statuses(ana, shared)).toEqual([401, 401]));
      await storage.catchUp(u);
      await ana.signIn(...old);
      expect([await statuses(ana, shared), await statuses(sam, shared)]).toEqual([
        [403, 403],
        [200, 200],
      ]);
      voidAna(h);
      await soon(() => expect(ana.signIn(...old)).rejects.toMatchObject(refused));
    });

    test("is not undone by an older descriptor, or by a restart while the authority is down", async () => {
      const { h, storage, sam, ana, shared } = await setUp();
      const [before, old] = [{ ...h.descriptor }, ana.credential(h)];
      voidAna(h);
      await storage.catchUp(h);
      h.descriptor = before;
      await storage.catchUp(h);
      await expect(ana.signIn(old)).rejects.toMatchObject(refused);

      h.isDown = true;
      await storage.restart();
      await expect(ana.signIn(old)).rejects.toMatchObject(refused);
      expect(await statuses(sam, shared)).toEqual([200, 200]);
    });

    test("makes storage refuse a header with older epochs, and take a new one for the same blob", async () => {
      const { h, storage, sam } = await setUp();
      const request = await sam.file("doctor@h.example");
      h.publish({ epochs: { [tokenHash("flag\ndoctor")]: 2 } });
      await storage.catchUp(h);
      await expect(sam.call(routes.commit, request)).rejects.toMatchObject({ code: "old-epochs" });
      expect((await sam.fetch(`/v1/uploads/${request.upload}`, { method: "HEAD" })).headers.get("upload-offset")).toBe(
        "148",
      );
      expect(await sam.put("doctor@h.example")).toMatch(/^[0-9a-f]{40}$/);
    });
  });

  test("storage starts while an authority has never answered, and catches up", async () => {
    const h = await signer("h.example");
    h.isDown = true;
    const storage = await startStorage(backEnd, [h]);
    expect((await fetch(`${storage.url}/healthz`)).status).toBe(200);
    await expect(person(storage, ANA, h)).rejects.toMatchObject(refused);
    h.isDown = false;
    expect(await (await person(storage, ANA, h)).list()).toEqual([]);
  });

  test("only the listed authorities' apps may call it, and its one page has no script", async () => {
    const { h, u, storage, shared } = await setUp();
    const allowed = async (origin) =>
      (await fetch(`${storage.url}/v1/items`, { method: "OPTIONS", headers: { origin } })).headers.get(
        "access-control-allow-origin",
      );
    expect([await allowed(h.url), await allowed("https://other.example")]).toEqual([h.url, null]);
    const page = await fetch(`${storage.url}/file/${shared}`);
    expect(page.headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; style-src 'sha256-[^']+'; frame-ancestors 'none'$/,
    );
    expect([...(await page.text()).matchAll(/href="(.*?)"/g)].map(([, href]) => href)).toEqual(
      [h, u].map(({ url }) => `${url}/file/${shared}`),
    );
    expect((await fetch(`${storage.url}/file/%22%3E%3Cscript%3E`)).status).toBe(404);
  });
});
