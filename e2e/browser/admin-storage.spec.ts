import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { adminOf } from "../support/admin.ts";
import { button, expect, review, test } from "../support/people.ts";

test("an admin sees usage, and lists and deletes a leaver's files", async ({ federation, visitor }) => {
  const { hospital, dir } = federation;
  const id = "leaver@hospital.example";
  const leaver = await federation.user(id, [hospital, "doctor"]);
  const path = join(dir, "leavers-notes");
  writeFileSync(path, Buffer.alloc(300_000));
  await leaver.ok("put", path);
  await leaver.ok("put", path, path, "-p", "doctor@hospital.example");

  const { page, dialog, open, submit } = await adminOf(hospital, "keeper@hospital.example", visitor);
  await open("Storage");
  await page.getByLabel("Find a person").fill("LEAVER");
  const accounts = page.getByRole("list", { name: "Accounts" }).getByRole("listitem");
  await expect(accounts).toHaveText([/^leaver@hospital.example.*KiB/]);
  await review(page, "admin-storage");
  await button(page, `Files of ${id}`).click();
  await expect(dialog).toContainText("is still active");
  await dialog.getByText("Close", { exact: true }).click();

  await hospital.admin("suspend", id);
  await button(page, `Files of ${id}`).click();
  await expect(dialog.getByRole("listitem")).toHaveText([/^doctor@/, /^doctor@/, /^Private/]);
  await dialog.getByLabel("Private").check();
  await dialog.getByLabel("This cannot be undone").check();
  await review(page, "admin-leaver");
  await submit("Delete 1");

  await button(page, `Files of ${id}`).click();
  await expect(dialog.getByRole("listitem")).toHaveCount(2);
  await dialog.getByLabel("This cannot be undone").check();
  await submit("Delete all");
  await expect(accounts).toHaveCount(0);
  expect(await hospital.admin("audit")).toMatch(/keeper@hospital.example +delete-files +leaver@/);
});
