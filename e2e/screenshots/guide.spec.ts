import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, choose, expect, link, menu, names, test, writePolicy } from "../support/people.ts";
import { ROOT } from "../support/program.ts";

const TRIAL = "doctor@hospital.example and trial-7@university.example";
const BARS = [46, 61, 72, 80, 84];
const CHART = `<svg width="480" height="240" viewBox="0 0 240 120">${BARS.map(
  (height, i) => `<rect x="${16 + i * 44}" y="${110 - height}" width="30" height="${height}" rx="3" fill="#0b7268"/>`,
).join("")}</svg>`;
const REPORT = `<body style="font: 17px/1.5 serif; margin: 60px"><h1>Trial 7: interim results</h1>
<p>This is a sample document. Of 120 participants, 84 had responded by the fifth visit.</p>${CHART}
<p style="break-before: page">Methods</p></body>`;

test("the guide's pictures", async ({ federation, person, visitor }) => {
  const { hospital, university, dir } = federation;
  const printer = await visitor();
  await printer.setContent(REPORT);
  const report = { name: "Interim results.pdf", mimeType: "application/pdf", buffer: await printer.pdf() };
  const chart = {
    name: "Response by visit.png",
    mimeType: "image/png",
    buffer: await printer.locator("svg").screenshot(),
  };
  const colleague = await federation.user("cy@university.example", [university, "trial-7"], [hospital, "doctor"]);
  const page = await person("ana.silva@hospital.example", [hospital, "doctor"], [university, "trial-7"]);
  await page.setViewportSize({ width: 1280, height: 800 });
  const upload = async (control, files, policy) => {
    await choose(page, control, files);
    await (policy ? writePolicy(page, policy) : page.getByLabel("Only me").check());
    await button(page, "Seal and upload").click();
    await expect(page.getByText("Transfers finished")).toBeVisible();
    await button(page, "Clear finished transfers").click();
  };
  const shoot = async (name) => {
    await page.mouse.move(0, 0);
    await expect(page.locator(".notice")).toHaveCount(0);
    await page.screenshot({ path: `${ROOT}docs/images/${name}.png`, caret: "hide" });
  };
  const filler = (name, size) => ({ name, mimeType: "", buffer: Buffer.alloc(size) });

  await link(page, "My files").click();
  mkdirSync(join(dir, "Consent forms"));
  writeFileSync(join(dir, "Consent forms", "Site 1.txt"), "Signed.");
  await upload("Upload a folder", join(dir, "Consent forms"), "doctor@hospital.example");
  await upload("Upload", filler("Notes to self.docx", 31_000));
  await upload("Upload", filler("Dosing data.xlsx", 840_000), "doctor@hospital.example or auditor@agency.example");
  await upload("Upload", [chart, report], TRIAL);
  await expect(names(page)).toHaveCount(5);
  await shoot("files");

  const { id } = JSON.parse(await colleague.ok("ls", "--json")).find(({ name }) => name === report.name);
  await colleague.ok("get", id, "-o", join(dir, "copy.pdf"));
  await link(page, report.name).click();
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("sample document");
  await shoot("file");

  await link(page, "My files").first().click();
  await menu(page, "Dosing data.xlsx", "Share");
  await writePolicy(page, "doctor@hospital.example");
  await page.getByRole("tab", { name: "Builder" }).click();
  await shoot("narrowing");
});
