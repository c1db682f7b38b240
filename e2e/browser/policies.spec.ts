import { button, choose, copyLink, expect, follow, link, pick, review, test, textFile } from "../support/people.ts";

test.beforeAll(async ({ federation: { hospital } }) => {
  const kinds = [
    ["ward", "--choices", "east,west"],
    ["clearance", "--levels", "low,secret,top"],
    ["years", "--range", "0..60"],
    ["trained", "--date"],
  ];
  await Promise.all(kinds.map((definition) => hospital.admin("define", ...definition)));
});

test("each kind has its control, and a range shows as it was written, down to the No access screen", async ({
  federation: { hospital },
  person,
}) => {
  const page = await person("pat@hospital.example", [hospital]);
  await choose(page, "Upload", textFile("kinds.txt"));
  const dialog = page.getByRole("dialog", { name: "Who can open this?" });
  const summary = page.getByRole("region", { name: "What this means" });
  for (const name of ["ward", "clearance", "years", "trained", "One person"]) await pick(page, dialog, name);
  await expect(summary).toHaveText("Fill in the value for “ward”.");
  await expect(page.getByLabel("E-mail address")).toBeFocused();
  await page.getByLabel("Value for ward").selectOption("west");
  await page.getByLabel("Value for clearance").selectOption("secret");
  await page.getByRole("spinbutton", { name: "Value for years" }).fill("61");
  await page.getByLabel("Comparison for trained").selectOption({ label: "before" });
  await page.getByLabel("Value for trained").fill("2026-06-01");
  await page.getByLabel("E-mail address").fill("Quinn@hospital.example");
  await expect(summary).toHaveText('No value meets this: "years" runs from 0 to 60.');
  await page.getByLabel("Value for years").fill("5");
  await page.getByLabel("How many must hold").selectOption({ label: "At least" });
  await page.getByLabel("Number needed").selectOption("4");
  await expect(summary).toContainText(
    "Anyone who meets at least 4 of these: has “ward” set to “west” from hospital.example; has “clearance” of “secret” or higher from " +
      "hospital.example; has “years” of 5 or more from hospital.example; has “trained” before 2026-06-01 from hospital.example; is " +
      "quinn@hospital.example according to hospital.example.",
  );
  await expect(summary).toContainText("hospital.example could open this on its own");
  await review(page, "kinds");
  await button(page, "Seal and upload").click();
  const url = await copyLink(page, "kinds.txt");

  const id = "rae@hospital.example";
  const reader = await person(id, [hospital, "ward=west", "clearance=top", "years=4", "trained=2026-05-31"]);
  await follow(reader, url, hospital);
  await expect(reader.getByRole("region", { name: "The least that you lack" }).getByRole("listitem")).toHaveText([
    /^“years” of 5 or more/,
  ]);
  await review(reader, "kinds-no-access");
  await hospital.admin("grant", id, "years=10");
  await button(reader, "Check again").click();
  await expect(reader.getByRole("region", { name: "Preview" })).toHaveText("The content of kinds.txt.");
});

test("the text completes, marks its errors, and is followed by the builder, all by keyboard", async ({
  federation: { hospital },
  person,
}) => {
  const page = await person("sol@hospital.example", [hospital]);
  await choose(page, "Upload", textFile("typed.txt"));
  const [text, summary] = [page.getByLabel("Policy text"), page.getByRole("region", { name: "What this means" })];
  await page.getByRole("tab", { name: "Builder" }).focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Tab");
  for (const start of ["clear", "sec", "o", "war", "we"]) {
    await page.keyboard.type(start);
    await page.keyboard.press("Enter");
  }
  await expect(text).toHaveValue("clearance@hospital.example >= secret or ward@hospital.example = west ");

  await page.keyboard.type("and mem");
  await review(page, "text");
  await page.keyboard.press("Enter");
  await expect(summary).toContainText(
    "(clearance@hospital.example >= secret or ward@hospital.example = west) and member@hospital.example",
  );
  await expect(page.locator("mark")).toHaveText("and");
  await expect(button(page, "Seal and upload")).toBeDisabled();

  await text.fill("docter@hospital.example");
  await expect(summary).toContainText('Did you mean "doctor"?');
  await page.getByLabel("Allow attributes that the organisation will define later").check();
  await expect(summary).toContainText("Anyone who has “docter”");

  await text.fill("“Ward”@hospital.example\u00a0= east OR\n years@hospital.example ≥ 12");
  await page.getByRole("tab", { name: "Builder" }).click();
  await expect(page.getByLabel("How many must hold")).toHaveValue("or");
  await expect(page.getByLabel("Value for years")).toHaveValue("12");
  await button(page, "Remove ward").press("Enter");
  await button(page, "Add attribute").press("Enter");
  await page.keyboard.type("audit");
  await expect(page.getByRole("menuitem")).toHaveCount(1);
  await expect(page.getByRole("searchbox", { name: "Search attributes" })).toHaveAttribute(
    "aria-activedescendant",
    /./,
  );
  await page.keyboard.press("Enter");
  await expect(summary).toContainText(
    "Anyone who has “years” of 12 or more from hospital.example or has “auditor” from agency.example.",
  );
  await button(page, "Seal and upload").press("Enter");
  await expect(page.getByRole("row", { name: "typed.txt" })).toContainText("years ≥ 12");
});

test("the attribute that is called what was typed comes before one that only mentions it", async ({
  federation,
  person,
}) => {
  const { hospital } = federation;
  await hospital.admin("define", "monitor", "--description", "Visits the sites of clinical trials");
  const page = await person("seeker@hospital.example", [hospital]);
  await link(page, "My files").click();
  await choose(page, "Upload", textFile("sought.txt"));
  await button(page, "Add attribute").click();
  for (const [typed, found] of [
    ["trial", ["trial-7"]],
    ["clinical sites", [/^monitor/]],
    ["Doctor@hospital", [/^doctor/]],
  ]) {
    await page.getByRole("searchbox", { name: "Search attributes" }).fill(typed);
    await expect(page.getByRole("menuitem")).toHaveText(found);
  }
});
