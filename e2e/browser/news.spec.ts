import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { button, download, expect, heading, link, menu, names, review, test } from "../support/people.ts";
import { enter, finish, row, sidebar } from "../support/spaces.ts";
import { unzipped } from "../support/unzip.ts";

const NURSE = "nurse@hospital.example";
const nav = (page, name) => link(page.getByRole("navigation", { name: "Main" }), name);
const marked = (page) =>
  page
    .getByRole("row")
    .filter({ has: page.locator(".badge") })
    .locator("td.name bdi");

test("what is new is counted, marked and listed, alike in two tabs, and stars gather items from every place", async ({
  federation,
  person,
}) => {
  const { hospital, dir } = federation;
  await hospital.admin("grant", "nia@hospital.example", "nurse");
  const sam = await federation.user("sam@hospital.example", [hospital, "lead"]);
  const file = (path) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), path);
    return join(dir, path);
  };
  const old = await sam.ok("put", file("old.txt"), "-p", NURSE);
  const late = await sam.ok("put", file("late.txt"));
  const space = await sam.ok("space", "create", "Study", "--managers", "lead@hospital.example", "--editors", NURSE);
  await sam.ok("put", file("needle.txt"), "--parent", space);
  // It is too large to be its own outline, and its first file is not among the newest.
  for (let i = 0; i < 510; i++) file(`Samples/${i}.csv`);
  await sam.ok("put", join(dir, "Samples"), "--parent", space);
  const page = await person("nia@hospital.example", [hospital]);
  const other = await page.context().newPage();

  await test.step("a first visit marks nothing", async () => {
    await nav(page, "Starred").click();
    await expect(heading(page, "Nothing is starred")).toBeVisible();
    await review(page, "no-stars");
    await nav(page, "Recent").click();
    await expect(page.getByRole("status").filter({ hasText: "200 items" })).toBeVisible();
    await expect(page).toHaveTitle("Recent · Polyseal");
    await other.goto(`${hospital.url}/attributes`);
  });

  await test.step("others' additions are counted, and a rename is not", async () => {
    await sam.ok("rename", old, "renamed.txt");
    await sam.ok("reshare", late, "-p", NURSE);
    file("Ward/rota.txt");
    await sam.ok("put", join(dir, "Ward"), "-p", NURSE);
    await sam.ok("put", file("results.txt"), "--parent", space);
    const laptop = await federation.user("nia@hospital.example", [hospital]);
    await laptop.ok("put", file("mine.txt"), "--parent", space);
    for (const tab of [page, other]) {
      await expect(tab).toHaveTitle(/^\(4\) /);
      await expect(nav(tab, "Shared with me")).toHaveAccessibleDescription("3 new");
      await expect(nav(tab, "Recent")).toHaveAccessibleDescription("4 new");
      await expect(link(sidebar(tab), "Study 1 new")).toBeVisible();
    }
    await expect(names(page).first()).toHaveText("mine.txt");
    await expect(marked(page)).toHaveText(["results.txt", "rota.txt", "Ward", "late.txt"]);
    await review(page, "recent");
  });

  await test.step("looking at a list clears its count, and keeps its marks meanwhile", async () => {
    await nav(page, "Shared with me").click();
    await expect(nav(other, "Shared with me")).toHaveAccessibleDescription("1 new");
    await expect(marked(page)).toHaveText(["Ward", "late.txt"]);
    await nav(page, "Recent").click();
    // The list that is being left has a button of the same name, for its own items only.
    await expect(heading(page, "Recent")).toBeVisible();
    await button(page, "Mark all as seen").click();
    await expect(other).toHaveTitle("My attributes · Polyseal");
    await button(page, "Undo").click();
    await expect(other).toHaveTitle("(2) My attributes · Polyseal");
    await other.close();
  });

  await test.step("a reload counts without reading a space's log, and a search reaches all of it", async () => {
    const asked = [];
    page.context().on("request", (request) => asked.push(request.url()));
    await page.goto(`${hospital.url}/shared`);
    await expect(page).toHaveTitle("(2) Shared with me · Polyseal");
    await expect(row(page, "Ward")).toContainText("1 new");
    expect(asked.filter((url) => url.includes("/entries"))).toEqual([]);
    await menu(page, "late.txt", "Star");
    await page.getByLabel("Search by name").fill("le");
    await link(page, "Search all places").click();
    await expect(names(page)).toHaveText(["Samples", "needle.txt"]);
    await page.getByLabel("Select all").check();
    await button(page, "Star").click();
    await expect(page.getByRole("img", { name: "Starred" })).toHaveCount(2);
    await enter(page, "Study");
    await expect(page).toHaveTitle("(1) Study · Polyseal");
  });

  await test.step("stars outlast the index, and what is no longer shared does not show", async () => {
    await page.goto(`${hospital.url}/icon.svg`);
    await page.evaluate(() => new Promise((done) => (indexedDB.deleteDatabase("polyseal/index").onsuccess = done)));
    await page.goto(`${hospital.url}/starred`);
    await expect(names(page)).toHaveText(["late.txt", "Samples", "needle.txt"]);
    await expect(page).toHaveTitle("(1) Starred · Polyseal");
    await menu(page, "Samples", "Unstar");
    await expect(names(page)).toHaveCount(2);
    await page.getByLabel("Select all").check();
    await expect(button(page, "Move to trash")).toBeHidden();
    await review(page, "starred");
    const { bytes } = await download(page, button(page, "Download"));
    expect(Object.keys(unzipped(bytes)).sort()).toEqual(["late.txt", "needle.txt"]);
    await finish(page);
    await sam.ok("rm", late);
    await expect(names(page)).toHaveText(["needle.txt"]);
  });

  await test.step("what comes through a file request is counted beside the requests", async () => {
    await nav(page, "File requests").click();
    await button(page, "Request files").click();
    await page.getByLabel("What are you asking for?").fill("Scans");
    await button(page, "Create and copy link").click();
    await expect(page.getByText("Link copied. Anyone")).toBeVisible();
    await nav(page, "Starred").click();
    await expect(heading(page, "Starred")).toBeVisible();
    await sam.ok("send", await page.evaluate(() => navigator.clipboard.readText()), file("scan.txt"));
    await expect(nav(page, "File requests")).toHaveAccessibleDescription("1 new");

    // A narrow screen keeps that link, and so its count, under More.
    await page.setViewportSize({ width: 360, height: 780 });
    await expect(nav(page, "File requests")).toBeHidden();
    await expect(button(page, "More")).toHaveAccessibleDescription("1 new");
    await button(page, "More").click();
    await review(page, "more");
    await page.setViewportSize({ width: 360, height: 780 });
    await nav(page, "File requests").click();
    await expect(marked(page)).toHaveText(["scan.txt"]);
    await expect(nav(page, "File requests")).toBeHidden();
    await expect(button(page, "More")).toBeFocused();
    await page.setViewportSize({ width: 1280, height: 780 });
    await expect(nav(page, "File requests")).toHaveAccessibleDescription("");
    await review(page, "arrivals");
  });
});
