import { readdirSync, readFileSync } from "node:fs";
import { epochOf, personHash } from "@polyseal/protocol";
import { describe, expect, test } from "vitest";
import { startAuthority } from "../authority.fixture.ts";
import { define, grant, importPeople, listPeople, suspend, verifyAudit } from "../index.ts";

const samples = new URL("../../samples/", import.meta.url);
const sample = (name) => readFileSync(new URL(name, samples));
const expected = JSON.parse(sample("expected.json"));
const DEPARTMENT = { map: [{ column: "department", attribute: "department" }] };
const active = async (h) =>
  Object.fromEntries(
    (await listPeople(h)).filter((person) => person.active).map(({ id, attributes }) => [id, attributes]),
  );

async function imported(file, options = DEPARTMENT) {
  const h = await startAuthority();
  await importPeople(h, Buffer.from(file), options);
  return active(h);
}

test.each(readdirSync(samples).filter((name) => name.endsWith(".csv") && !expected.refused[name]))(
  "%s gives the expected people, and no password is kept",
  async (name) => {
    const h = await startAuthority();
    await importPeople(h, sample(name), { ...DEPARTMENT, grant: ["staff"] });
    expect(await active(h)).toEqual(expected.activePeople);
    expect((await listPeople(h)).filter((person) => !person.active).flatMap(({ attributes }) => attributes)).toEqual(
      [],
    );
    expect(readdirSync(h.dir).filter((file) => readFileSync(`${h.dir}/${file}`).includes("not-a-real-one"))).toEqual(
      [],
    );
    expect((await importPeople(h, sample(name), { ...DEPARTMENT, grant: ["staff"], sync: true })).changes).toEqual([]);
  },
);

describe("an ordinary file just works", () => {
  const ANA = { "ana@h.example": ["department=škoda €"] };
  const TEXT = "email,department\r\nana@h.example,Škoda €\r\n";

  test.each([
    "email",
    "E-Mail",
    "MAIL",
    "login",
    "userPrincipalName",
    "User name [userPrincipalName] Required",
    "Email Address [Required]",
    "primary_email",
  ])("with the ID under %j", async (header) => {
    expect(
      await imported(
        `Recovery Email,Manager email,Alternate E-mail [mail],${header},Department [READ ONLY]\nr@x.example,m@x.example,a@x.example,ana@h.example,Škoda €`,
      ),
    ).toEqual(ANA);
  });

  test.each([
    ["UTF-16 LE without a mark", Buffer.from(TEXT, "utf16le")],
    ["UTF-16 BE", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
    ["Windows-1252", Buffer.from(TEXT.replace("Š", "\x8a").replace("€", "\x80"), "latin1")],
    ["tabs", TEXT.replaceAll(",", "\t")],
    ["carriage returns alone", TEXT.replaceAll("\r\n", "\r")],
    ["two million carriage returns at the end", TEXT + "\r".repeat(2_000_000)],
    ["a column about something else being enabled", "email,Enabled (MFA),department\nana@h.example,No,Škoda €"],
    ["a title that names e-mail", `Email list, "March"\n\n${TEXT}`],
    ["padding and quotes", ' "email" , "department"\n "ana@h.example" , "Škoda €" \n'],
    ["a repeated row and header", `${TEXT}${TEXT.replace("ana", "ANA")},\n`],
    ["a line break in a cell", 'email,note,department\nana@h.example,"a\nb",Škoda €'],
  ])("as %s", async (_, file) => {
    expect(await imported(file)).toEqual(ANA);
  });

  test("with missing cells at the end of a row", async () => {
    expect(await imported("email,name,department\nana@h.example")).toEqual({ "ana@h.example": [] });
  });

  test.each([
    ["accountEnabled", "TRUE", "false"],
    ["Block sign in (Yes/No) [accountEnabled]", "No", "Yes"],
    ["Suspended", "", "1"],
    ["Status", "PASSWORD_EXPIRED", "Expired"],
    ["Account Status", "1", "false"],
    ["Status [READ ONLY]", "Active", "Suspended"],
  ])("with activity under %j", async (header, inUse, outOfUse) => {
    expect(
      await imported(`email,${header}\nana@h.example,${inUse}\nbo@h.example,${outOfUse}`, { grant: ["staff"] }),
    ).toEqual({ "ana@h.example": ["staff"] });
  });

  test("into attributes of every kind", async () => {
    const h = await startAuthority();
    await define(h, { kind: "flag", name: "doctor" });
    await define(h, { kind: "level", name: "clearance", values: ["low", "high"] });
    await define(h, { kind: "integer", name: "years", min: 0, max: 99 });
    await define(h, { kind: "date", name: "trained" });
    const map = ["doctor", "clearance", "years", "trained"].map((name) => ({ column: name, attribute: name }));
    const file = (row) => Buffer.from(`email,Doctor,Clearance,Years,Trained\n${row}`);
    await importPeople(h, file("ana@h.example,Yes,High,07,2026/3/4 09:00\nbo@h.example,No,,,"), { map });
    await importPeople(h, file("ana@h.example,,Low,,"), { map });
    expect(await active(h)).toEqual({
      "ana@h.example": ["clearance=low", "doctor", "trained=2026-03-04", "years=7"],
      "bo@h.example": [],
    });
    expect(epochOf(await h.descriptor(), "level\nclearance\nhigh")).toBeGreaterThan(0);
    await expect(importPeople(h, file("ana@h.example,,,,03/04/2026"), { map })).rejects.toThrow(
      /^Line 2: "03\/04\/2026".*either way round/,
    );
  });
});

test.each([
  [sample("bad-row.csv"), 'Line 3: "bo at h.example" is not an e-mail address'],
  ['email,note,department\na@h.example,"x\ny",A\n,,B', "Line 4: The row has no e-mail address"],
  ["Title\n\nemail,department\n\n\na@h.example,A\n\nb,B", 'Line 8: "b" is not'],
  [
    "email,login,department\na@h.example,b@h.example,A",
    'Line 2: "email" says "a@h.example", and "login" says "b@h.example". Say which',
  ],
  ["userPrincipalName,department\ncy_u.example#EXT#@t.example,A", "is a guest's name"],
  [
    "email,department\na@h.example,A\nA@h.example,B",
    "Line 3: a@h.example has (department=b, staff) here, and (department=a, staff) on line 2",
  ],
  ["email,department\na@h.example,Ear, Nose", "Line 2: The row has more cells"],
  [
    "email,name,password,department\nb@h.example,Bo,x,A\na@h.example,Doe, John,Secret1,",
    "Line 3: The row has more cells",
  ],
  ["email,name,department,,\na@h.example,Doe, John,A,", "Line 2: The row has more cells"],
  [
    'email\tname\tdepartment\na@h.example\t"Al\tA\nb@h.example\tBo\tB\nc@h.example\t"Cy"\tC',
    "Line 2: a quoted cell is never closed",
  ],
  ["email,status,department\na@h.example,Inaktiv,A", 'Line 2: The status "Inaktiv"'],
  ["email,enabled,department\na@h.example,maybe,A", 'Line 2: "maybe" is neither yes nor no'],
  ['email,department,password\na@h.example,A,"hunter2', /^Line 2: a quoted cell is never closed[^2]*$/],
  ["email,departmnet\na@h.example,A", 'no column "department". Did you mean "departmnet"?'],
  ["a@h.example,A", "no column of e-mail addresses"],
  ["", "no column of e-mail addresses"],
  ["email,department\n", "nobody under it"],
  ["PK\x03\x04", "Save it as CSV"],
  [`email,department\n${"a@h.example,A\n".repeat(200_001)}`, "limit of 200,000"],
])("bad file %# stops the whole import, and names the cause", async (file, cause) => {
  const h = await startAuthority();
  const before = await h.descriptor();
  await expect(importPeople(h, Buffer.from(file), { ...DEPARTMENT, grant: ["staff"] })).rejects.toThrow(cause);
  expect([await listPeople(h), await h.descriptor(), await verifyAudit(h)]).toEqual([[], before, 1]);
});

test("a password column cannot be mapped, and the ID column can be named", async () => {
  const file = "email,login,Initial password [passwordProfile]\na@h.example,b@h.example,hunter2";
  await expect(
    imported(file, { idColumn: "login", map: [{ column: "Initial password", attribute: "x" }] }),
  ).rejects.toThrow("never read");
  expect(await imported(file, { idColumn: "LOGIN" })).toEqual({ "b@h.example": [] });
});

describe("a second import", () => {
  const rows = (count, department = "a") =>
    Array.from({ length: count }, (_, i) => `p${i}@h.example,${department}\n`).join("");
  const file = (body) => Buffer.from(`email,department,enabled\n${body}`);
  const options = { ...DEPARTMENT, grant: ["staff"] };
  async function tenPeople() {
    const h = await startAuthority();
    await importPeople(h, file(rows(10)), options);
    await grant(h, "p9@h.example", ["doctor"]);
    return h;
  }

  test("only adds, unless it syncs, and then takes only what it manages, as a revocation", async () => {
    const h = await tenPeople();
    const next = file(`${rows(8)}p8@h.example,b\n`);
    await importPeople(h, next, options);
    expect([(await active(h))["p8@h.example"], (await h.descriptor()).epochs]).toEqual([
      ["department=a", "department=b", "staff"],
      {},
    ]);

    await importPeople(h, next, { ...options, sync: true });
    expect(await active(h)).toMatchObject({ "p8@h.example": ["department=b", "staff"], "p9@h.example": ["doctor"] });
    const descriptor = await h.descriptor();
    expect(
      ["choice\ndepartment\na", "flag\nstaff", "flag\ndoctor"].map((token) => epochOf(descriptor, token) > 0),
    ).toEqual([true, true, false]);
    expect(Object.keys(descriptor.voided.people).sort()).toEqual(
      ["p8@h.example", "p9@h.example"].map(personHash).sort(),
    );
  });

  test("needs confirming before it takes from more than a fifth, and a dry run changes nothing", async () => {
    const h = await tenPeople();
    const before = [await listPeople(h), await h.descriptor(), await verifyAudit(h)];
    const sync = (more) => importPeople(h, file(rows(7)), { ...options, sync: true, ...more });
    await expect(sync()).rejects.toMatchObject({
      code: "needs-confirmation",
      message: expect.stringContaining("3 of 10"),
    });
    const preview = await sync({ dryRun: true });
    expect([await listPeople(h), await h.descriptor(), await verifyAudit(h)]).toEqual(before);
    expect([preview.changes.length, await sync({ force: true })]).toEqual([3, preview]);
  });

  test("suspends a disabled account, and never lets a suspended person back", async () => {
    const h = await tenPeople();
    await suspend(h, "p0@h.example");
    expect(await importPeople(h, file("p0@h.example,a,true\np9@h.example,a,false"), options)).toMatchObject({
      stillSuspended: ["p0@h.example"],
    });
    expect(Object.keys(await active(h))).toHaveLength(8);
    expect(epochOf(await h.descriptor(), "flag\ndoctor")).toBeGreaterThan(0);
  });

  test("can take from more people than fit one statement", async () => {
    const h = await startAuthority();
    await importPeople(h, file(rows(1500)), options);
    await importPeople(h, file(rows(1500, "b")), { ...options, sync: true, force: true });
    expect(new Set(Object.values(await active(h)).map(String))).toEqual(new Set(["department=b,staff"]));
  });
});
