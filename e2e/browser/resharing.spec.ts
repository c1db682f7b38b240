import { readdirSync } from "node:fs";
import { join } from "node:path";
import {
  button,
  choose,
  download,
  expect,
  follow,
  heading,
  link,
  menu,
  names,
  review,
  share,
  test,
  textFile,
  tray,
  writePolicy,
} from "../support/people.ts";

const preview = (page) => page.getByRole("region", { name: "Preview" });

test("versions are added and restored, and the owner sees who downloaded them", async ({ federation, person }) => {
  const { hospital } = federation;
  const reader = await federation.user("vera@hospital.example", [hospital, "editor"]);
  const page = await person("writer@hospital.example", [hospital]);
  const url = await share(page, textFile("draft.txt", "first"), "editor@hospital.example");
  await choose(page, "Upload", textFile("draft.txt", "second"));
  await expect(page.getByLabel("A file here has this name")).toBeChecked();
  await button(page, "Seal and upload").click();
  await expect(tray(page).getByText("Sealed and uploaded")).toHaveCount(2);
  expect(await reader.ok("get", url, "-o", "-")).toBe("second");

  await link(page, "draft.txt").click();
  await choose(page, "Upload a new version", textFile("final.txt"));
  await expect(page.getByText("This becomes version 3 of “draft.txt”, which takes the new name.")).toBeVisible();
  await button(page, "Cancel").click();
  await choose(page, "Upload a new version", textFile("draft.txt", "third"));
  await expect(page.getByText("This becomes version 3 of “draft.txt”.")).toBeVisible();
  await button(page, "Seal and upload").click();
  await expect(preview(page)).toHaveText("third");
  expect(String((await download(page, button(page, "Download version 2"))).bytes)).toBe("second");
  await button(page, "Restore version 1").click();
  await button(page.getByRole("dialog"), "Restore").click();
  await expect(preview(page)).toHaveText("first");
  await expect(page.getByRole("list", { name: "Versions" }).getByRole("listitem")).toHaveCount(4);
  await expect(page.getByRole("list", { name: "Downloads" })).toHaveText(/^vera@hospital.example.*version 2$/);
  await expect(page.getByText("This is storage's word")).toBeVisible();
  await button(page, "Clear finished transfers").click();
  await review(page, "own-file");
});

test("widening sends no content, narrowing offers to re-encrypt, and one action clears every mark", async ({
  federation,
  person,
}) => {
  const { hospital, storage } = federation;
  const [a, b] = ["ward-a@hospital.example", "ward-b@hospital.example"];
  const [ann, bob] = [
    await federation.user("ann@hospital.example", [hospital, "ward-a"]),
    await federation.user("bob@hospital.example", [hospital, "ward-b"]),
  ];
  const page = await person("sister@hospital.example", [hospital]);
  const url = await share(page, textFile("rota.txt"), a);
  await share(page, textFile("notes.txt"), b);
  const blobs = () => readdirSync(join(storage.dir, "blobs")).sort();
  const before = blobs();
  const fetches = async (user) => (await user.run(["get", url, "-o", "-"])).status;

  await menu(page, "rota.txt", "Share");
  await writePolicy(page, `${a} or ${b}`);
  await expect(page.getByText("will be left out")).toHaveCount(0);
  await button(page, "Save").click();
  await expect(tray(page).getByText("Reshared", { exact: true })).toBeVisible();
  expect([await fetches(ann), await fetches(bob), blobs()]).toEqual([0, 0, before]);

  await menu(page, "rota.txt", "Share");
  await writePolicy(page, b);
  await expect(page.getByRole("dialog")).toContainText("could have kept its key");
  await review(page, "narrowing");
  await button(page, "Save").click();
  await expect(tray(page).getByText("Reshared and re-encrypted")).toBeVisible();
  expect([await fetches(ann), await fetches(bob)]).toEqual([3, 0]);
  expect(blobs().filter((blob) => !before.includes(blob))).toHaveLength(1);

  await hospital.admin("revoke", bob.id, "ward-b");
  const marks = page.getByRole("img", { name: "Sealed before a removal" });
  await expect(marks).toHaveCount(2);
  await button(page, "Clear finished transfers").click();
  await review(page, "marked");
  await button(page, "Re-encrypt all").click();
  await review(page, "re-encrypt");
  await button(page.getByRole("dialog"), "Re-encrypt").click();
  await expect(marks).toHaveCount(0);
});

test("a file waits for someone who has not enrolled, who replies with files", async ({
  federation,
  person,
  visitor,
}) => {
  const { hospital, university } = federation;
  const page = await person("asker@hospital.example", [hospital]);
  await link(page, "My files").click();
  await choose(page, "Upload", textFile("offer.txt"));
  await page.getByLabel("People by e-mail").check();
  await page.getByLabel("E-mail addresses").fill("new");
  await expect(page.getByText("is not an e-mail address")).toBeVisible();
  await page.getByLabel("E-mail addresses").fill("Nia Okoro <Nia@University.example>");
  await page.getByLabel("Share until").fill("2099-03-04");
  await review(page, "by-e-mail");
  await button(page, "Seal and upload").click();
  await expect(page.getByRole("img", { name: "Shared until Mar 4, 2099" })).toBeVisible();
  await button(page.getByRole("table"), "Copy link to offer.txt").click();
  const url = await page.evaluate(() => navigator.clipboard.readText());
  await link(page, "Shared with me").click();
  await expect(heading(page, "Nothing is shared with you yet")).toBeVisible();

  const nia = await person("nia@university.example", [university]);
  await follow(nia, url, university);
  await expect(preview(nia)).toHaveText("The content of offer.txt.");
  await nia.setViewportSize({ width: 360, height: 780 });
  const [reply, more] = await Promise.all(
    ["Reply with files", "More for offer.txt"].map((name) => button(nia, name).boundingBox()),
  );
  expect(more.y, "the buttons fit one line").toBeLessThan(reply.y + reply.height);
  await choose(nia, "Reply with files", textFile("signed.txt"));
  await expect(nia.getByLabel("E-mail addresses")).toHaveValue("asker@hospital.example");
  await button(nia, "Seal and upload").click();
  await expect(names(page)).toHaveText(["signed.txt"]);

  await link(page, "My files").click();
  await menu(page, "offer.txt", "Share");
  await expect(page.getByLabel("Share until")).toHaveValue("2099-03-04");
  await page.getByLabel("Share until").fill("2020-01-01");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("in the past");
  await page.getByLabel("Share until").clear();
  await button(page, "Save").click();
  await expect(page.getByRole("img", { name: "Shared until" })).toHaveCount(0);

  await test.step("someone with no account answers a file request", async () => {
    await link(page, "File requests").click();
    await review(page, "no-requests");
    await button(page, "Request files").click();
    await page.getByLabel("What are you asking for?").fill("Your <b>X-rays</b>");
    await review(page, "new-request");
    await button(page, "Create and copy link").click();
    await expect(page.getByText("Link copied. Anyone")).toBeVisible();
    const request = await page.evaluate(() => navigator.clipboard.readText());
    await review(page, "requests");

    const outsider = await visitor();
    await outsider.goto(request);
    await expect(heading(outsider, "Send files to asker@hospital.example")).toBeVisible();
    await expect(outsider.getByText("Your <b>X-rays</b>")).toBeVisible();
    await outsider.getByLabel("Your name").fill("Dr Outside");
    await choose(outsider, "Choose files", [textFile("left knee.txt", "A torn meniscus."), textFile("right knee.txt")]);
    await review(outsider, "send");
    await button(outsider, "Seal and send 2 files").click();
    await expect(outsider.getByText("Sealed and sent")).toHaveCount(2);
    await review(outsider, "sent");

    await link(page, "My files").click();
    await expect(page.getByRole("row", { name: "left knee.txt" })).toContainText("“Dr Outside” unverified");
    await link(page, "left knee.txt").click();
    await expect(preview(page)).toHaveText("A torn meniscus.");
    await expect(page.getByText("Anyone with the link could have sent it")).toBeVisible();
    expect(["A torn meniscus", "left knee", "Dr Outside", "Your <b>X-rays"].flatMap(federation.tracesOf)).toEqual([]);

    await link(page, "File requests").click();
    await button(page, "End request").click();
    await button(page, "End it").click();
    await expect(heading(page, "Ask anyone for files")).toBeVisible();
    await outsider.reload();
    await expect(outsider.getByRole("alert")).toContainText("This file request has ended");
    await review(outsider, "request-ended");
  });
});

test("the main job is done by keyboard alone at 360 px, with a saved policy", async ({ federation, person }) => {
  const page = await person("keys@hospital.example", [federation.hospital, "typist"]);
  await page.setViewportSize({ width: 360, height: 700 });
  const tabTo = async (target) => {
    await expect(target).toBeVisible();
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(60);
      await page.keyboard.press("Tab");
    }
  };
  const press = async (target) => {
    await tabTo(target);
    await page.keyboard.press("Enter");
  };
  const upload = async (name) => {
    await tabTo(button(page, "Upload"));
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.keyboard.press("Enter")]);
    await chooser.setFiles(textFile(name));
  };
  page.on("filechooser", () => undefined);
  await press(link(page, "My files"));
  await upload("memo.txt");
  await press(button(page, "Add attribute"));
  await page.keyboard.type("typist");
  await expect(page.getByRole("menuitem")).toHaveCount(1);
  await page.keyboard.press("Enter");
  await press(button(page, "Save this policy"));
  await page.keyboard.type("Typing pool");
  await page.keyboard.press("Enter");
  await expect(button(page, "Forget the saved policy Typing pool")).toBeVisible();
  await press(button(page, "Seal and upload"));
  await expect(link(page, "memo.txt")).toBeVisible();

  await page.reload();
  await upload("minutes.txt");
  await tabTo(page.getByLabel("Use a saved or recent policy"));
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("region", { name: "What this means" })).toContainText("“typist”");
  await press(button(page, "Seal and upload"));
  await expect(names(page)).toHaveCount(2);

  await tabTo(button(page, "Download memo.txt"));
  const [saved] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  expect(saved.suggestedFilename()).toBe("memo.txt");
  const more = button(page, "More for memo.txt");
  await press(more);
  await expect(page.getByRole("menuitem", { name: "Share" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog", { name: "Who can open “memo.txt”?" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(more).toBeFocused();
});
