import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { toBase64Url } from "@polyseal/primitives";
import {
  authorityRoutes,
  call,
  certificateStatement,
  credentialFault,
  deviceRoutes,
  epochOf,
  invitationLink,
  parseInvitationLink,
} from "@polyseal/protocol";
import { expect, test } from "vitest";
import { enrolled, newDevice, startAuthority } from "../authority.fixture.ts";
import { grant, invite, listDevices, removeDevice, suspend } from "../index.ts";

const ANA = "ana@h.example";
const preview = (h, link) => call(h.url, authorityRoutes.previewInvitation, parseInvitationLink(link));

test("looking at an invitation spends nothing, and it then works once, even when sent twice at the same moment", async () => {
  const h = await startAuthority();
  const link = await invite(h, ANA);
  for (const _ of [1, 2]) expect(await preview(h, link)).toEqual({ id: ANA });
  const devices = await Promise.all([newDevice(h), newDevice(h), newDevice(h)]);
  const outcomes = await Promise.all(
    devices.map((device) =>
      device.enrol(link).then(
        ({ certificate }) => certificateStatement.readUnverified(certificate).id,
        (error) => error.code,
      ),
    ),
  );
  expect(outcomes.sort()).toEqual([ANA, "invitation-spent", "invitation-spent"]);
  expect(await listDevices(h, ANA)).toHaveLength(1);
});

test("an invitation is refused at another server, for a suspended person, and after 14 days", async () => {
  const [h, u] = [await startAuthority(), await startAuthority("u.example")];
  const [link, suspended] = [await invite(h, ANA), await invite(h, "bo@h.example")];
  await expect((await newDevice(u)).enrol(link)).rejects.toMatchObject({ code: "invitation-unknown" });
  await expect((await newDevice(h)).enrol(link, { origin: u.url })).rejects.toMatchObject({ code: "bad-statement" });
  await suspend(h, "bo@h.example");
  await expect((await newDevice(h)).enrol(suspended)).rejects.toMatchObject({ code: "suspended" });
  h.clock.now += 14 * 24 * 3600_000;
  await expect(preview(h, link)).rejects.toMatchObject({ code: "invitation-expired" });
});

test("a device has one ID, and a refused enrolment leaves the invitation good", async () => {
  const h = await startAuthority();
  const link = await invite(h, "bo@h.example");
  await expect((await enrolled(h, ANA)).enrol(link)).rejects.toMatchObject({ code: "id-mismatch" });
  expect(await preview(h, link)).toEqual({ id: "bo@h.example" });
  await expect((await newDevice(h)).signIn()).rejects.toMatchObject({ code: "device-refused" });
});

test("a removed device is shut out for good, its owner's epochs move, and their other device goes on", async () => {
  const h = await startAuthority();
  await grant(h, ANA, ["doctor"]);
  const [lost, kept] = [await enrolled(h, ANA), await enrolled(h, ANA)];
  const credentials = [await lost.credential(), await kept.credential()];
  await removeDevice(h, lost.id);

  const descriptor = await h.descriptor();
  const wanted = credentials[0].tokens.map((token) => [token, epochOf(descriptor, token)]);
  expect(wanted.map(([, epoch]) => epoch)).toEqual([descriptor.serial, descriptor.serial, descriptor.serial]);
  expect(credentials.map((credential) => credentialFault(credential, descriptor, h.now()))).toEqual([
    "is for a device that was removed",
    undefined,
  ]);
  expect((await kept.keys(...wanted)).granted).toEqual([0, 1, 2]);
  for (const attempt of [() => lost.keys(...wanted), lost.signIn, async () => lost.enrol(await invite(h, ANA))]) {
    await expect(attempt()).rejects.toMatchObject({ code: "device-refused" });
  }
});

test("no invitation or bearer token reaches the database or the log", async () => {
  const h = await startAuthority();
  const link = await invite(h, ANA);
  const device = await newDevice(h);
  await device.enrol(link);
  await device.signIn();
  await device.credential();
  const { secret } = parseInvitationLink(link);
  const stored = Buffer.concat(readdirSync(h.dir).map((name) => readFileSync(join(h.dir, name))));
  expect(stored.includes("/v1/devices")).toBe(true);
  expect([Buffer.from(secret), toBase64Url(secret), device.session.token].map((text) => stored.includes(text))).toEqual(
    [false, false, false],
  );
});

test.each([
  ["a trusted proxy's word on the address is taken", undefined, 200],
  ["anyone else's is not", "192.0.2.1", 429],
])("guessing is limited for each address, and %s", async (_, trustProxy, neighbour) => {
  const h = await startAuthority("h.example", { trustProxy });
  const secret = toBase64Url(parseInvitationLink(await invite(h, ANA)).secret);
  const member = await enrolled(h, ANA);
  const attempt = async (forwarded, guess) => {
    const headers = { "content-type": "application/json", "x-forwarded-for": forwarded };
    return (
      await fetch(`${h.url}/v1/invitations/preview`, {
        method: "POST",
        headers,
        body: JSON.stringify({ secret: guess }),
      })
    ).status;
  };
  const statuses = new Set();
  // The first address is the client's own claim, and the last is what the proxy saw.
  for (let i = 0; i < 100; i++) statuses.add(await attempt(`203.0.113.${i}, 198.51.100.1`, "AAAA"));
  expect([[...statuses], await attempt("198.51.100.1", secret), await attempt("198.51.100.2", secret)]).toEqual([
    [404],
    429,
    neighbour,
  ]);
  expect((await member.credential()).id).toBe(ANA);
});

test("a voucher is for one device and its sponsor's ID, and ends with the sponsor or after 15 minutes", async () => {
  const h = await startAuthority();
  const sponsor = await enrolled(h, ANA);
  const [first, second, third] = await Promise.all([newDevice(h), newDevice(h), newDevice(h)]);
  const vouch = async ({ id }) =>
    invitationLink({ ...h, ...(await call(h.url, deviceRoutes.vouch, { device: id }, sponsor.session)) });
  const [link, late] = [await vouch(first), await vouch(second)];
  await expect(second.enrol(link)).rejects.toThrow("for another device");
  expect(certificateStatement.readUnverified((await first.enrol(link)).certificate).id).toBe(ANA);

  h.clock.now += 15 * 60_000;
  await expect(second.enrol(late)).rejects.toThrow("expired");
  await sponsor.signIn();
  const last = await vouch(third);
  await removeDevice(h, sponsor.id);
  await expect(third.enrol(last)).rejects.toThrow("withdrawn");
});

test("a link code serves one sponsor, needs its secret, and lasts 10 minutes", async () => {
  const h = await startAuthority();
  const [ana, bo] = [await enrolled(h, ANA), await enrolled(h, "bo@h.example")];
  const { code, secret } = await call(h.url, deviceRoutes.openLink, {});
  const turn = (byte, round = 0) => ({ code, round, message: Uint8Array.of(byte) });
  const sponsor = (device, ...rest) =>
    call(h.url, deviceRoutes.sponsorTurn, { ...turn(...rest), code: code.toLowerCase() }, device.session);
  const newcomer = (proof, ...rest) => call(h.url, deviceRoutes.newcomerTurn, { ...turn(...rest), secret: proof });

  await expect(newcomer(new Uint8Array(32), 1)).rejects.toMatchObject({ code: "invitation-unknown" });
  await expect(newcomer(secret, 1, 1)).rejects.toMatchObject({ code: "conflict" });
  const answers = await Promise.all([newcomer(secret, 1), sponsor(ana, 2)]);
  expect(answers.map(({ message }) => [...message])).toEqual([[2], [1]]);
  await expect(sponsor(bo, 2)).rejects.toMatchObject({ code: "invitation-unknown" });
  await expect(sponsor(ana, 3)).rejects.toMatchObject({ code: "conflict" });
  h.clock.now += 10 * 60_000;
  await expect(newcomer(secret, 1)).rejects.toMatchObject({ code: "invitation-unknown" });
});
