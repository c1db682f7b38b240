import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { converse } from "../support/linking.ts";
import { accept, button, expect, follow, heading, link, review, test } from "../support/people.ts";

const preview = (page) => page.getByRole("region", { name: "Preview" });
const numberOn = (page) => page.getByLabel("Number to compare");

async function enterLinkCode(page, code) {
  await link(page, "My attributes").click();
  await button(page, "Link a device").click();
  await page.getByLabel("Link code").fill(code);
  await button(page, "Continue").click();
}

async function putPrivate({ dir, storage }, user, text) {
  writeFileSync(join(dir, "diary.txt"), text);
  return `${storage.url}/file/${await user.ok("put", join(dir, "diary.txt"))}`;
}

test("a browser links the command line and a second browser, removes that, and it finds its way back", async ({
  federation,
  person,
  visitor,
}) => {
  test.slow();
  const { hospital, university } = federation;
  const id = "pia@hospital.example";
  const desk = await person(id, [hospital, "doctor"], [university, "trial-7"]);
  const terminal = await federation.user(id);
  const command = converse(terminal, "link", hospital.url);
  await enterLinkCode(desk, await command.hear());
  await expect(numberOn(desk)).toHaveText(await command.hear());
  await review(desk, "compare-dialog");
  command.say(await numberOn(desk).textContent());
  await button(desk, "They match").click();
  expect((await command.end()).status).toBe(0);
  await expect(desk.getByRole("region", { name: "Devices" })).toContainText(/Command line.*Linked/);
  const diary = await putPrivate(federation, terminal, "Dear diary");

  const phone = await visitor();
  const meet = async () => {
    await enterLinkCode(desk, await phone.getByLabel("Link code").textContent());
    await expect(numberOn(phone)).toHaveText(await numberOn(desk).textContent());
  };
  await follow(phone, diary, hospital);
  await link(phone, "I use Polyseal on another device").click();
  await expect(phone.getByLabel("Link code")).toBeVisible();
  await review(phone, "link");
  await meet();
  await review(phone, "compare");
  await button(desk, "They differ").click();
  await review(desk, "link-dialog");
  await button(desk, "Close").click();
  await button(phone, "They match").click();
  await expect(phone.getByRole("alert")).toContainText("cancelled");
  await button(phone, "Start again").click();
  await meet();
  for (const page of [phone, desk]) await button(page, "They match").click();
  await expect(preview(phone)).toHaveText("Dear diary");
  await link(phone, "My attributes").click();
  await expect(phone.getByRole("region", { name: university.name })).toContainText("trial-7");

  await expect(desk.getByRole("dialog")).toBeHidden();
  await desk.getByRole("button", { name: /^Remove Chrome/ }).click();
  await review(desk, "remove-device");
  await button(desk, "Remove").click();
  await expect(button(desk, "Show the new code")).toBeVisible();
  await review(desk, "devices");
  await button(desk, "Show the new code").click();
  const code = desk.getByRole("status", { name: "Recovery code" });
  await expect(code).toHaveText((await terminal.ok("recovery-code")).replaceAll("-", " "));
  await review(desk, "recovery-code");
  await desk.emulateMedia({ media: "print" });
  await expect(desk.locator("#root")).toBeHidden();
  await expect(code).toBeVisible();
  await desk.screenshot({ path: test.info().outputPath("recovery-code-print.png") });
  await desk.emulateMedia({ media: "screen" });
  await button(desk, "Close").click();

  await phone.reload();
  await expect(button(phone, "Start again…")).toBeVisible();
  await review(phone, "removed");
  await button(phone, "Start again…").click();
  await button(phone, "Start again").click();
  await link(phone, "I use Polyseal on another device").click();
  await meet();
  for (const page of [phone, desk]) await button(page, "They match").click();
  await expect(heading(phone, "My files")).toBeVisible();
  await follow(phone, await putPrivate(federation, terminal, "After the removal"), hospital);
  await expect(preview(phone)).toHaveText("After the removal");
});

test("a recovery code opens private files, and forgetting a device warns, then erases it in every tab", async ({
  federation,
  person,
}) => {
  const { hospital } = federation;
  const id = "quinn@hospital.example";
  const lost = await federation.user(id, [hospital, "doctor"]);
  const [diary, code] = [await putPrivate(federation, lost, "Dear diary"), await lost.ok("recovery-code")];
  const page = await person(id, [hospital]);
  const dialog = page.getByRole("dialog");
  await link(page, "My attributes").click();
  await button(page, "Use a recovery code").click();
  await dialog.getByLabel("Recovery code").fill(code.slice(0, -1));
  await button(page, "Recover").click();
  await expect(dialog.getByRole("alert")).toContainText("56 letters and digits");
  await review(page, "recover");
  await dialog.getByLabel("Recovery code").fill(code.toLowerCase());
  await button(page, "Recover").click();
  await expect(dialog).toBeHidden();
  const tab = await page.context().newPage();
  await follow(tab, diary, hospital);
  await expect(preview(tab)).toHaveText("Dear diary");

  const stored = () =>
    page.evaluate(async () => {
      const result = (request) =>
        new Promise((done) => request.addEventListener("success", () => done(request.result)));
      const records = (await result(indexedDB.open("polyseal"))).transaction("records").objectStore("records");
      const [names, values] = await Promise.all([result(records.getAllKeys()), result(records.getAll())]);
      return {
        names,
        local: Object.keys(localStorage),
        text: values.map((bytes) => new TextDecoder().decode(bytes)).join(),
      };
    });
  expect(await stored()).toMatchObject({
    names: expect.arrayContaining(["attribute-keys"]),
    text: expect.stringContaining(id),
  });
  await button(page, "Sign out and forget this device").click();
  await expect(dialog).toContainText("only copy of your personal key");
  await review(page, "forget");
  await dialog.getByLabel("I have the recovery code").check();
  await button(page, "Forget this device").click();
  for (const each of [page, tab]) await expect(heading(each, "Welcome to Polyseal")).toBeVisible();
  expect(await stored()).toEqual({ names: ["keyring"], local: [], text: expect.not.stringContaining("hospital") });
  expect(JSON.parse(await hospital.admin("devices", id, "--json")).map(({ signedOut }) => signedOut)).toEqual([
    false,
    true,
  ]);

  await page.goto(await hospital.invite(id));
  await accept(page);
  await follow(page, diary, hospital);
  await expect(page.getByText(/private/i).first()).toBeVisible();
  await expect(preview(page)).toBeHidden();
  expect(federation.tracesOf(code)).toEqual([]);
});
