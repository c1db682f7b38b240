// `npm run screenshots` makes the pictures in docs/images from the real product.

import { button, choose, expect, link, pick, test } from "../support/people.ts";
import { ROOT } from "../support/program.ts";

test("the policy builder", async ({ federation: { hospital, university }, person }) => {
  const page = await person("ana@hospital.example", [hospital, "doctor"], [university, "trial-7"]);
  await page.setViewportSize({ width: 1200, height: 880 });
  await link(page, "My files").click();
  await choose(page, "Upload", {
    name: "Trial 7 interim results.pdf",
    mimeType: "application/pdf",
    buffer: Buffer.alloc(2_400_000),
  });
  const dialog = page.getByRole("dialog", { name: "Who can open this?" });
  await pick(page, dialog, "doctor");
  await button(dialog, "Add group").click();
  for (const name of ["trial-7", "auditor"]) await pick(page, dialog.getByRole("group", { name: "Group" }), name);
  await dialog.getByText("You meet this yourself").click();
  await expect(page.getByText("You have joined")).toBeHidden();
  await page.screenshot({ path: `${ROOT}docs/images/builder.png` });
});
