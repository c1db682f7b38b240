import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startFederation } from "../support/federation.ts";
import { converse } from "../support/linking.ts";

const federation = await startFederation();
afterAll(() => federation.close());

async function link(newcomer, sponsor, alter = (code) => code) {
  const first = converse(newcomer, "link", federation.hospital.url);
  const second = converse(sponsor, "add-device", await first.hear());
  const codes = [await first.hear(), await second.hear()];
  first.say(codes[1]);
  second.say(alter(codes[0]));
  return (await Promise.all([first.end(), second.end()])).map(({ status }) => status);
}

test("link, remove, start again, recover and forget, on the command line", async () => {
  const { hospital, university, dir } = federation;
  const id = "ana@hospital.example";
  const [desk, laptop] = [
    await federation.user(id, [hospital, "doctor"], [university, "trial-7"]),
    await federation.user(id),
  ];
  writeFileSync(join(dir, "diary.txt"), "Dear diary");
  const diary = await desk.ok("put", join(dir, "diary.txt"));

  expect((await desk.run(["add-device", "BCDF-GHJK"])).stderr).toContain("No device is waiting");
  expect(await link(laptop, desk, () => "no")).toEqual([1, 1]);
  expect(await link(laptop, desk)).toEqual([0, 0]);
  expect(await laptop.ok("get", diary, "-o", "-")).toBe("Dear diary");
  const [, other] = JSON.parse(await desk.ok("devices", "--json"));
  expect(other).toMatchObject({ state: "linked", organisations: [hospital.name, university.name] });

  expect(await desk.run(["remove-device", other.id])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("new recovery code"),
  });
  expect(await laptop.run(["ls"])).toMatchObject({ status: 3, stderr: expect.stringContaining("start-again") });
  const [later, code] = [await desk.ok("put", join(dir, "diary.txt")), await desk.ok("recovery-code")];
  expect(await desk.run(["forget"])).toMatchObject({ status: 2, stderr: expect.stringContaining("only copy") });
  await desk.ok("forget", "--force");
  expect(readFileSync(join(desk.home, "profile.db")).includes(id)).toBe(false);

  await laptop.ok("start-again");
  await laptop.ok("join", await hospital.invite(id));
  expect((await laptop.run(["get", later, "-o", "-"])).status).toBe(3);
  expect((await laptop.run(["recover"], { input: code.slice(5) })).status).toBe(2);
  expect((await laptop.run(["recover"], { input: `${code}\n` })).status).toBe(0);
  expect(await laptop.ok("get", later, "-o", "-")).toBe("Dear diary");
  expect(federation.tracesOf(code)).toEqual([]);
});
