import { button, choose, expect, heading, link, menu, names, review, test, textFile } from "../support/people.ts";

/** Makes a private folder of text files, and leaves the page in it. */
async function fill(page, folder, files) {
  await link(page, "My files").click();
  await button(page, "New folder").click();
  await page.getByLabel("Name", { exact: true }).fill(folder);
  await button(page, "Create").click();
  await link(page, folder).click();
  await expect(heading(page, "This folder is empty")).toBeVisible();
  await choose(
    page,
    "Upload",
    files.map((name) => textFile(name)),
  );
  await button(page, "Seal and upload").click();
  await expect(names(page)).toHaveCount(files.length);
}

test("a folder is read file by file, and Back finds its search and order as they were", async ({
  federation,
  person,
}) => {
  const page = await person("reader@hospital.example", [federation.hospital]);
  await fill(page, "Diary", ["week 10.txt", "index.txt", "week 2.txt", "week 1.txt"]);
  await expect(names(page)).toHaveText(["index.txt", "week 1.txt", "week 2.txt", "week 10.txt"]);
  await expect(button(page, "Sender")).toHaveCount(0);
  await expect(names(page).first()).toHaveCSS("font-variant-ligatures", "no-contextual");

  await page.getByLabel("Select index.txt").check();
  await page.getByLabel("Select week 2.txt").click({ modifiers: ["Shift"] });
  await expect(page.getByRole("checkbox", { checked: true })).toHaveCount(3);
  await expect(page.getByLabel("Select week 10.txt")).not.toBeChecked();

  const backwards = ["week 10.txt", "week 2.txt", "week 1.txt"];
  await button(page, "Name").click();
  await page.getByRole("searchbox").fill("week");
  await expect(names(page)).toHaveText(backwards);
  await link(page, "week 10.txt").click();
  await expect(button(page, "Previous file")).toBeDisabled();
  await button(page, "Next file").focus();
  for (const name of backwards.slice(1)) {
    await page.keyboard.press("Enter");
    await expect(page.getByRole("region", { name: "Preview" })).toHaveText(`The content of ${name}.`);
  }
  await expect(page.getByRole("navigation", { name: "Files in the list" })).toHaveText("3 of 3");
  await review(page, "neighbours");

  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("week");
  await expect(names(page)).toHaveText(backwards);
});

test("a name that is taken is pointed out, and several files become next versions at once", async ({
  federation,
  person,
}) => {
  const page = await person("twin@hospital.example", [federation.hospital]);
  const dialog = page.getByRole("dialog");
  await fill(page, "Drafts", ["a.txt", "b.txt"]);

  await choose(page, "Upload", [textFile("a.txt", "Second a"), textFile("b.txt", "Second b"), textFile("c.txt")]);
  await expect(page.getByLabel("2 files here have these names")).toBeChecked();
  await review(page, "namesakes");
  await button(page, "Seal and upload").click();
  for (const letter of "ab") {
    await link(page.getByRole("table"), `${letter}.txt`).click();
    await expect(page.getByRole("region", { name: "Preview" })).toHaveText(`Second ${letter}`);
    await page.goBack();
  }
  await expect(names(page)).toHaveText(["a.txt", "b.txt", "c.txt"]);

  await menu(page, "c.txt", "Rename");
  await page.keyboard.type("a");
  await expect(dialog).toContainText("There is a file called “a.txt” here already");
  await page.keyboard.press("Escape");

  await link(page, "My files").first().click();
  await button(page, "New folder").click();
  await page.getByLabel("Name", { exact: true }).fill("Drafts");
  await expect(dialog).toContainText("There is a folder called “Drafts” here already");
  await page.keyboard.press("Escape");

  await choose(page, "Upload", textFile("b.txt"));
  await page.getByLabel("Only me").check();
  await button(page, "Seal and upload").click();
  await menu(page, "b.txt", "Move");
  await expect(button(page, "Move here")).toBeDisabled();
  await button(dialog, "Drafts").click();
  await expect(dialog).toContainText("There is a file called “b.txt” here already");
  await expect(button(page, "Move here")).toBeEnabled();
});

test("a file for many people says how many, in full at any width", async ({ federation, person }) => {
  const page = await person("chair@hospital.example", [federation.hospital]);
  await link(page, "My files").click();
  await choose(page, "Upload", textFile("minutes.txt"));
  await page.getByLabel("People by e-mail").check();
  await page.getByLabel("E-mail addresses").fill([..."abcde"].map((name) => `${name}@hospital.example`).join(", "));
  await button(page, "Seal and upload").click();
  const cell = page.getByRole("cell").filter({ hasText: "5 people" });
  for (const width of [1280, 360]) {
    await page.setViewportSize({ width, height: 780 });
    await expect(cell.getByText("5 people")).toBeInViewport({ ratio: 1 });
    expect((await cell.boundingBox()).width).toBeGreaterThan(150);
  }
  await review(page, "many-people");
});

test("a name typed straight after New folder is all there", async ({ federation, person }) => {
  const page = await person("quick@hospital.example", [federation.hospital]);
  await page.goto(federation.hospital.url);
  const unasked = await page.waitForFunction(
    () => performance.getEntriesByType("resource").find(({ name }) => /\/Dialogs-.*\.js$/.test(name))?.name,
  );
  await page.evaluate(`import("${await unasked.jsonValue()}").then(() => undefined)`);
  await button(page, "New folder").click();
  await page.keyboard.type("Minutes");
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("Minutes");
});
