import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { POLICY } from "../support/federation.ts";
import {
  button,
  choose,
  copyLink,
  download,
  expect,
  follow,
  heading,
  link,
  pick,
  review,
  saveSealed,
  share,
  test,
  textFile,
  tray,
} from "../support/people.ts";
import { unzipped } from "../support/unzip.ts";

const NO_ACCESS = "You do not have access to this file";

test("a file is shared across organisations, and a revocation takes one person out", async ({
  federation,
  person,
  visitor,
}) => {
  const { hospital, university, agency } = federation;
  const sam = await person("sam@hospital.example", [hospital], [university]);
  const ana = await person("ana@hospital.example", [hospital, "doctor"], [university, "trial-7"]);
  const ben = await person("ben@hospital.example", [hospital, "doctor"]);
  const cy = await person("cy@university.example", [university, "trial-7"], [hospital, "doctor"]);
  const dev = await person("dev@agency.example", [agency, "auditor"], [hospital, "doctor"]);

  const printer = await visitor();
  await printer.setContent("<h1>Interim results of trial 7</h1>");
  const pdf = { name: "Résultats de l'essai.pdf", bytes: await printer.pdf() };
  const marker = "The lesion has shrunk by a third.";
  const scan = { name: "Scan of patient 4471.bin", bytes: randomBytes(50 * 2 ** 20).fill(marker, 0, 4096) };
  for (const { name, bytes } of [pdf, scan]) writeFileSync(join(federation.dir, name), bytes);

  await test.step("Sam builds the policy by clicking, and uploads a PDF and 50 MiB", async () => {
    await link(sam, "My files").click();
    await choose(
      sam,
      "Upload",
      [pdf, scan].map(({ name }) => join(federation.dir, name)),
    );
    const dialog = sam.getByRole("dialog", { name: "Who can open this?" });
    await expect(button(dialog, "Seal and upload")).toBeDisabled();
    await pick(sam, dialog, "doctor");
    await button(dialog, "Add group").click();
    for (const name of ["trial-7", "auditor"]) await pick(sam, dialog.getByRole("group", { name: "Group" }), name);
    const summary = dialog.getByRole("region", { name: "What this means" });
    await expect(summary).toContainText(
      "Anyone who has “doctor” from hospital.example, and either has “trial-7” from university.example or has “auditor” from agency.example.",
    );
    await expect(summary).toContainText("You do not meet this yourself");
    await expect(summary).toContainText("No organisation could open this on its own");
    await review(sam, "builder");
    await dialog.getByRole("tab", { name: "Text" }).click();
    await expect(dialog.getByLabel("Policy text")).toHaveValue(POLICY);

    await button(dialog, "Seal and upload").click();
    await expect(sam.getByRole("progressbar", { name: scan.name })).toBeVisible();
    await link(sam, "My attributes").click();
    await expect(sam.getByRole("region", { name: "Transfers" }).getByText("Sealed and uploaded")).toHaveCount(2, {
      timeout: 120_000,
    });
    await link(sam, "My files").click();
    await expect(sam.getByRole("row")).toHaveCount(3);
    await review(sam, "files");
  });
  const url = await copyLink(sam, pdf.name);

  await test.step("those who qualify download the same bytes", async () => {
    await link(ana, "Shared with me").click();
    await expect(
      ana.getByRole("row", { name: pdf.name }).getByTitle("sam@hospital.example, vouched for by hospital.example"),
    ).toBeVisible();
    for (const { name, bytes } of [pdf, scan]) {
      const saved = await download(ana, button(ana, `Download ${name}`));
      expect([saved.name, saved.bytes.equals(bytes)]).toEqual([name, true]);
    }
    await follow(dev, url, agency);
    await expect(
      dev.getByRole("list", { name: "Policy" }).getByRole("img", { name: "You do not meet this" }),
    ).toHaveCount(1);
    await review(dev, "file");
    expect((await download(dev, button(dev, "Download"))).bytes).toEqual(pdf.bytes);
  });

  await test.step("Ben sees what he lacks", async () => {
    await ben.reload();
    await expect(heading(ben, "Nothing is shared with you yet")).toBeVisible();
    await follow(ben, url, hospital);
    await expect(heading(ben, NO_ACCESS)).toBeVisible();
    await expect(ben.getByRole("region", { name: "The least that you lack" })).toContainText(
      /“trial-7”.*university\.example grants this/,
    );
    await expect(ben.getByText(pdf.name)).toHaveCount(0);
    await review(ben, "no-access");
  });

  await test.step("after a revocation Ana is refused, and Cy opens old and new without doing anything", async () => {
    // Ana's list drops the file by itself within seconds, so it is held back until she has tried the stale row.
    let catchUp = () => undefined;
    const held = new Promise((resolve) => (catchUp = resolve));
    await ana.route(
      ({ pathname }) => pathname === "/v1/items",
      (route) => held.then(() => route.continue()),
    );
    await university.admin("revoke", "ana@hospital.example", "trial-7");
    const later = textFile("Final results.txt");
    const laterUrl = await share(sam, later, POLICY);
    await expect(sam.getByRole("img", { name: "Sealed before a removal" })).toHaveCount(2);

    await button(ana, `Download ${pdf.name}`).click();
    await expect(ana.getByRole("alert")).toContainText(/you lack “trial-7”.*Nothing was saved/);
    catchUp();
    await expect(heading(ana, "Nothing is shared with you yet")).toBeVisible();
    await ana.unrouteAll({ behavior: "wait" });
    await follow(ana, laterUrl, hospital);
    await expect(heading(ana, NO_ACCESS)).toBeVisible();

    await link(cy, "Shared with me").click();
    expect((await download(cy, button(cy, `Download ${pdf.name}`))).bytes).toEqual(pdf.bytes);
    await link(cy, later.name).click();
    await expect(cy.getByRole("region", { name: "Preview" })).toHaveText(String(later.buffer));

    const handedOver = await saveSealed(cy, later.name);
    await link(ana, "Open a sealed file").click();
    await choose(ana, "Choose a sealed file", {
      name: handedOver.name,
      mimeType: "application/octet-stream",
      buffer: handedOver.bytes,
    });
    await expect(heading(ana, NO_ACCESS)).toBeVisible();
  });

  expect(
    [pdf.name, scan.name, "Final results", marker, "The content of Final", "Producer (Skia/PDF"].flatMap(
      federation.tracesOf,
    ),
  ).toEqual([]);
});

test("what the browser seals opens on the command line, and the reverse, with every server stopped", async ({
  federation,
  person,
}) => {
  const { hospital, dir } = federation;
  const policy = "radiologist@hospital.example";
  const web = await person("web@hospital.example", [hospital, "radiologist"]);
  const cli = await federation.user("cli@hospital.example", [hospital, "radiologist"]);
  const [fromWeb, fromCli] = [textFile("from the browser.txt"), textFile("from the command line.txt")];
  writeFileSync(join(dir, fromCli.name), fromCli.buffer);

  const url = await share(web, fromWeb, policy);
  expect(await cli.ok("get", url, "-o", "-")).toBe(String(fromWeb.buffer));
  await link(web, fromWeb.name).click();
  writeFileSync(join(dir, "web.pseal"), (await saveSealed(web, fromWeb.name)).bytes);
  await cli.ok("put", join(dir, fromCli.name), "-p", policy);
  await cli.ok("seal", join(dir, fromCli.name), "-p", policy, "-o", join(dir, "cli.pseal"));
  await link(web, "Shared with me").click();
  expect((await download(web, button(web, `Download ${fromCli.name}`))).bytes).toEqual(fromCli.buffer);
  // A fresh page, so that no capsule is in its cache.
  await web.goto(`${hospital.url}/open`);
  await review(web, "open-sealed");

  await federation.stopAll();
  try {
    expect(await cli.ok("open", join(dir, "web.pseal"), "-o", "-")).toBe(String(fromWeb.buffer));
    await choose(web, "Choose a sealed file", join(dir, "cli.pseal"));
    await expect(web.getByText("cli@hospital.example")).toBeVisible();
    expect(await download(web, button(web, "Download"))).toEqual({ name: fromCli.name, bytes: fromCli.buffer });
    await link(web, "My files").click();
    await expect(web.getByRole("alert")).toContainText(`Could not reach ${federation.storage.url}`);
    await review(web, "server-down");
  } finally {
    await federation.startAll();
  }
  await expect(link(web, fromWeb.name)).toBeVisible();
});

test("a damaged file is plainly not a lack of access, and nothing is saved", async ({ federation, person }) => {
  const page = await person("dana@hospital.example", [federation.hospital]);
  const downloads = [];
  page.on("download", (saved) => downloads.push(saved));
  const file = { name: "archive.zip", mimeType: "application/zip", buffer: randomBytes(3_000_001) };
  await share(page, file, 'person@hospital.example = "dana@hospital.example"');
  const blobs = join(federation.storage.dir, "blobs");
  const blob = readdirSync(blobs)
    .map((name) => join(blobs, name))
    .find((path) => statSync(path).size === file.buffer.length + 3 * 48);
  writeFileSync(blob, readFileSync(blob).fill(0, 2_900_000, 2_900_016));

  await link(page, file.name).click();
  await button(page, "Download").click();
  await expect(heading(page, "This file is damaged")).toBeVisible();
  await expect(page.getByRole("main")).toContainText("Nothing was saved");
  await review(page, "damaged");
  expect(downloads).toEqual([]);
});

test("hostile names and content stay text, in a folder from the command line", async ({ federation, person }) => {
  const { hospital, dir } = federation;
  const page = await person("hal@hospital.example", [hospital, "archivist"]);
  const cli = await federation.user("mal@hospital.example", [hospital]);
  const markup = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">";
  mkdirSync(join(dir, "<b>Archive/2026"), { recursive: true });
  for (const name of ["<img src=x onerror=alert(1)>.html", "2026/photo\u202egnp.exe"])
    writeFileSync(join(dir, "<b>Archive", name), markup);
  await cli.ok("put", join(dir, "<b>Archive"), "-p", "archivist@hospital.example");

  await page.reload();
  await page.getByRole("searchbox").fill("PHOTO");
  expect((await download(page, button(page, "Download photo<U+202E>gnp.exe"))).name).toBe("photo_gnp.exe");
  await page.getByRole("searchbox").clear();
  await link(page, "<b>Archive").click();
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["2026", "<img src=x onerror=alert(1)>.html"]);
  await review(page, "folder");
  await link(page, "<img src=x onerror=alert(1)>.html").click();
  await expect(page.getByRole("region", { name: "Preview" })).toHaveText(markup);
  await expect(page).toHaveTitle("<img src=x onerror=alert(1)>.html · Polyseal");
});

test("dropped files upload, one that has no connection says so and goes on, and many download as one ZIP file", async ({
  federation,
  person,
}) => {
  const page = await person("fay@hospital.example", [federation.hospital]);
  await link(page, "My files").click();
  await expect(heading(page, "No files yet")).toBeVisible();
  await review(page, "empty");
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    for (const [name, text] of [
      ["b 10.txt", ""],
      ["b 9.txt", "nine"],
    ])
      data.items.add(new File([text], name));
    return data;
  });
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await page.getByLabel("Only me").check();
  await federation.storage.stop();
  try {
    await button(page, "Seal and upload").click();
    await expect(tray(page).getByRole("alert").first()).toContainText(`Could not reach ${federation.storage.url}`);
  } finally {
    await federation.storage.start();
  }
  await expect(page.getByRole("row")).toHaveCount(3);
  await button(page, "Name").click();
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["b 9.txt", "b 10.txt"]);

  await page.getByLabel("Select all").check();
  const { name, bytes } = await download(page, button(page, "Download"));
  expect([name, unzipped(bytes)]).toEqual(["Polyseal files.zip", { "b 10.txt": "", "b 9.txt": "nine" }]);
});
