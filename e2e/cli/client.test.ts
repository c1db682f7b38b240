import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { POLICY, startFederation } from "../support/federation.ts";
import { launch, stop } from "../support/program.ts";

const federation = await startFederation();
afterAll(() => federation.close());
const { hospital, university, agency, storage } = federation;
const [sam, ana, ben] = await Promise.all([
  federation.user("sam@hospital.example", [hospital]),
  federation.user("ana@hospital.example", [hospital, "doctor"], [university, "trial-7"]),
  federation.user("ben@hospital.example", [hospital, "doctor"]),
]);

/** A fresh folder with these files in it. The result names paths in it, and lists it. */
function workspace(files = {}) {
  const dir = mkdtempSync(join(federation.dir, "work-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return Object.assign((name) => join(dir, name), {
    list: (name = "") => readdirSync(join(dir, name), { recursive: true }).sort(),
  });
}

const CONTENT = randomBytes(2.5 * 2 ** 20);
const shared = workspace({ "results.bin": CONTENT });
await sam.ok("seal", shared("results.bin"), "-p", POLICY, "-o", shared("results.pseal"));
const SEALED = readFileSync(shared("results.pseal"));

/** Checks the exit code, that the message names the cause, and that nothing went to standard output. */
async function expectFailure(running, status, cause) {
  expect(await running).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(cause) });
}

describe("identity", () => {
  test("whoami shows the ID, the organisations and the attributes, from a profile that is its owner's alone", async () => {
    expect(JSON.parse(await ana.ok("whoami", "--json"))).toMatchObject({
      id: ana.id,
      home: hospital.name,
      attributes: ["doctor@hospital.example", "trial-7@university.example"],
    });
    expect(await ana.ok("whoami")).toMatch(/^ana@hospital\.example\n {2}hospital\.example +home +doctor\n/);
    expect(
      [ana.home, ...readdirSync(ana.home).map((name) => join(ana.home, name))].map(
        (path) => statSync(path).mode & 0o077,
      ),
    ).toEqual([0, 0]);
  });

  test("a profile in a folder that holds other things leaves that folder's permissions alone", async () => {
    const path = workspace({ "project/notes": "x" });
    const { mode } = statSync(path("project"));
    await ana.run(["whoami"], { home: path("project") });
    expect([statSync(path("project")).mode, statSync(path("project/profile.db")).mode & 0o077]).toEqual([mode, 0]);
  });

  test.skipIf(!existsSync("/dev/full"))("a result that cannot be written is a failure", async () => {
    const child = launch(["whoami", "--json"], {
      home: ana.home,
      stdio: ["ignore", openSync("/dev/full", "w"), "ignore"],
    });
    expect(await once(child, "close")).toEqual([1, null]);
  });

  test("a spent invitation, half a link and a link for another ID each say so, and enrol nothing", async () => {
    const [first, second] = [await federation.user(), await federation.user()];
    const link = await hospital.invite("new@hospital.example");
    await expectFailure(ben.run(["join", link]), 2, "is for new@hospital.example");
    await expectFailure(second.run(["join", link.split("&")[0]]), 2, "not a whole invitation link");
    await first.ok("join", link);
    await expectFailure(second.run(["join", link]), 1, "already been used");
    expect(JSON.parse(await second.ok("whoami", "--json"))).toMatchObject({ id: null, organisations: [] });
    await expectFailure(second.run(["ls"]), 1, "polyseal join");
  });

  test("several commands at once on a new profile leave one keyring", async () => {
    const user = await federation.user("cy@hospital.example");
    const links = await Promise.all([hospital.invite(user.id, "doctor"), agency.invite(user.id, "auditor")]);
    await Promise.all([...links.map((link) => user.ok("join", link)), user.ok("sync"), user.ok("whoami")]);
    expect((await user.run(["open", shared("results.pseal"), "-o", "-"])).bytes.equals(CONTENT)).toBe(true);
  });
});

describe("policy", () => {
  test("prints the canonical form, and explains it on standard error", async () => {
    const { stdout, stderr } = await ben.run([
      "policy",
      "( DOCTOR@Hospital.example AND (trial-7@university.example OR Auditor@agency.example))",
    ]);
    expect(stdout).toBe(POLICY);
    expect(stderr).toMatch(
      /^Anyone who has “doctor” from hospital\.example, and either.*\nNo organisation could.*\nYou lack “trial-7”/,
    );
  });

  test("gives its analysis as JSON, and checks only the syntax for an unknown organisation", async () => {
    expect(
      JSON.parse(await ben.ok("policy", `(${POLICY}) or (n@other.example ≥ 5 and x@other.example)`, "--json")),
    ).toMatchObject({
      canOpen: false,
      missing: ["trial-7@university.example"],
      coalitions: [
        ["other.example"],
        ["agency.example", "hospital.example"],
        ["hospital.example", "university.example"],
      ],
      unchecked: ["other.example"],
    });
  });

  test.each([
    [
      "doctor@hospital.example adn member@agency.example",
      `Did you mean "and"?\n  doctor@hospital.example adn member@agency.example\n  ${" ".repeat(24)}^^^`,
    ],
    ["docter@hospital.example", "--allow-unknown"],
    ["doctor@hospital", 'Did you mean "hospital.example"?'],
    ["", "The policy is empty"],
    ["(".repeat(100_000), "64 KiB"],
  ])("bad policy %# is exit 2, and nothing is written or uploaded", async (policy, cause) => {
    const path = workspace({ in: "x" });
    await expectFailure(sam.run(["seal", path("in"), "-p", policy, "-o", path("out")]), 2, cause);
    await expectFailure(sam.run(["put", path("in"), "-p", policy]), 2, cause);
    expect(path.list()).toEqual(["in"]);
  });
});

describe("sealed files", () => {
  test("open for those who qualify, and tell the rest what they lack", async () => {
    const path = workspace();
    await ana.ok("open", shared("results.pseal"), "-o", path("out"));
    expect(readFileSync(path("out")).equals(CONTENT)).toBe(true);
    await expectFailure(
      ben.run(["open", shared("results.pseal"), "-o", path("other")]),
      3,
      "trial-7@university.example",
    );
    const { status, stderr } = await ben.run(["open", shared("results.pseal"), "-o", path("other"), "--json"]);
    expect([status, JSON.parse(stderr), path.list()]).toEqual([
      3,
      { code: "no-access", message: expect.stringContaining("trial-7") },
      ["out"],
    ]);
  });

  test.each([[CONTENT], [Buffer.alloc(0)]])("pass through pipes %#", async (input) => {
    const sealed = await sam.run(["seal", "-", "-p", POLICY, "-o", "-"], { input });
    const { status, bytes } = await ana.run(["open", "-", "-o", "-"], { input: sealed.bytes });
    expect([sealed.status, status, bytes.equals(input)]).toEqual([0, 0, true]);
  });

  test("can be inspected without keys, and name a sender only when someone trusted vouches", async () => {
    const stranger = await federation.user();
    const inspect = async () => JSON.parse(await stranger.ok("inspect", shared("results.pseal"), "--json"));
    expect(await inspect()).toMatchObject({ policy: POLICY, size: CONTENT.length, sender: null, vouchedBy: null });
    await stranger.ok("trust", hospital.address);
    expect(await inspect()).toMatchObject({ sender: sam.id, vouchedBy: hospital.name });
  });

  test.each(
    [
      ["empty", Buffer.alloc(0), "empty"],
      ["not sealed", CONTENT, "not a sealed file"],
      ["of a later format", SEALED.with(9, 2), "format version 2"],
      ["cut short", SEALED.subarray(0, -1), "cut short"],
      ["changed in its last chunk", SEALED.with(-500, SEALED.at(-500) ^ 1), "part 3 of 3"],
    ].map(([fault, bytes, cause]) => ({ fault, bytes, cause })),
  )("one that is $fault is exit 4, with no output and nothing overwritten", async ({ bytes, cause }) => {
    const path = workspace({ in: bytes, kept: "precious" });
    const commands = [
      ["open", path("in"), "-o", path("out")],
      ["open", path("in"), "-o", path("kept"), "--force"],
      ["open", path("in"), "-o", "-"],
      ["inspect", path("in")],
    ];
    await Promise.all(commands.map((args) => expectFailure(ana.run(args), 4, cause)));
    expect([path.list(), readFileSync(path("kept"), "utf8")]).toEqual([["in", "kept"], "precious"]);
  });

  test("an existing output needs --force, and a missing input or flag is exit 2", async () => {
    const path = workspace({ out: "precious" });
    await expectFailure(ana.run(["open", shared("results.pseal"), "-o", path("out")]), 2, "--force");
    await expectFailure(ana.run(["open", path("absent"), "-o", path("new")]), 2, "no such file");
    await expectFailure(ana.run(["open", shared("results.pseal"), "--json"]), 2, '{"code":"usage"');
    expect(readFileSync(path("out"), "utf8")).toBe("precious");
    await ana.ok("open", shared("results.pseal"), "-o", path("out"), "--force");
    expect(statSync(path("out")).size).toBe(CONTENT.length);
  });

  test("a file past the limit is refused, and Ctrl-C leaves nothing behind", async () => {
    const path = workspace({ huge: "" });
    truncateSync(path("huge"), 2 ** 40 + 1);
    await expectFailure(sam.run(["seal", path("huge"), "-p", POLICY, "-o", path("out")]), 2, "1 TiB");

    const child = launch(["seal", "-", "-p", POLICY, "-o", path("out")], { home: sam.home });
    await vi.waitFor(() => expect(path.list()).toHaveLength(2), { timeout: 30_000 });
    expect([await stop(child, "SIGINT"), path.list()]).toEqual([130, ["huge"]]);
  });
});

describe("storage", () => {
  const listed = async (user, ...flags) => JSON.parse(await user.ok("ls", "--json", ...flags));

  test("a file goes up and comes back, for those who qualify, and no server sees its name or content", async () => {
    const [name, secret] = ["Mrs Okafor's biopsy.txt", "The margins are clear, and no further surgery is needed."];
    const path = workspace({ [name]: secret });
    const id = await sam.ok("put", path(name), "-p", POLICY);
    expect(await listed(ana)).toContainEqual({
      id,
      name,
      path: name,
      size: secret.length,
      version: 1,
      policy: POLICY,
      sender: sam.id,
      vouchedBy: hospital.name,
      stale: false,
    });
    expect(await ana.ok("get", `${storage.url}/file/${id}`, "-o", "-")).toBe(secret);
    await ana.ok("get", id, "--sealed", "-o", path("copy.pseal"));
    expect(await ana.ok("open", path("copy.pseal"), "-o", "-")).toBe(secret);

    expect(await listed(ben)).toEqual([]);
    await expectFailure(ben.run(["get", id, "-o", path("out")]), 3, "trial-7@university.example");
    await expectFailure(ben.run(["get", await sam.ok("put", path(name)), "-o", path("out")]), 3, "no such file");
    expect(existsSync(path("out"))).toBe(false);
    expect([name, secret].flatMap(federation.tracesOf)).toEqual([]);
    // The search does find what servers are meant to see.
    expect(federation.tracesOf("trial-7").join()).toMatch(/storage\/requests-.*storage\/storage\.db/);
  });

  test("a folder comes back directly into the output, with hostile names as text and inside it", async () => {
    const hostile = ["a\\b", "CON", "<img onerror=x>", "=1+1", "a\u202egnp.exe", "\u001b[2Jx\ny"];
    const path = workspace(Object.fromEntries(["sub/Łódź.txt", ...hostile].map((name) => [`top/${name}`, name])));
    mkdirSync(path("top/empty"));
    symlinkSync(path("top"), path("top/loop"));
    const put = await sam.run(["put", path("top"), "-p", POLICY]);
    expect([put.stdout.split("\n").length, put.stderr]).toEqual([
      7,
      expect.stringContaining("loop: it is a symbolic link"),
    ]);

    const folders = await listed(ana, "--folders");
    expect(folders.map((folder) => folder.path)).toEqual(["top", "top/empty", "top/sub"]);
    expect((await listed(ana)).map((file) => file.path)).toEqual(
      expect.arrayContaining(["top/sub/Łódź.txt", ...hostile.map((name) => `top/${name}`)]),
    );
    for (const flags of [[], ["--json"]])
      expect((await ana.ok("ls", ...flags)).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);

    await ana.ok("get", folders[0].id, "-o", path("out"));
    expect(path.list("out")).toEqual([
      "=1+1",
      "_CON",
      "_[2Jx_y",
      "_img onerror=x_",
      "a_b",
      "a_gnp.exe",
      "empty",
      "sub",
      "sub/Łódź.txt",
    ]);
    expect(readFileSync(path("out/sub/Łódź.txt"), "utf8")).toBe("sub/Łódź.txt");
    await expectFailure(ana.run(["get", folders[0].id, "-o", path("out")]), 2, "--force");
    chmodSync(path("out/a_b"), 0o600);
    await ana.ok("get", folders[0].id, "-o", path("out"), "--force");
    expect(statSync(path("out/a_b")).mode & 0o777).toBe(0o600);
  });

  test("put that is killed resumes when it is run again, and --replace adds a version", async () => {
    const content = randomBytes(60 * 2 ** 20);
    const path = workspace({ big: content, next: "second" });
    const blobs = () => readdirSync(join(storage.dir, "blobs")).filter((name) => !name.endsWith(".json"));
    const before = blobs();
    const added = () => blobs().filter((name) => !before.includes(name));
    const child = launch(["put", path("big")], { home: sam.home });
    const ended = once(child, "close");
    await vi.waitFor(() => expect(statSync(join(storage.dir, "blobs", added()[0])).size).toBeGreaterThan(2 ** 20), {
      timeout: 60_000,
      interval: 5,
    });
    child.kill("SIGKILL");
    await ended;

    const id = await sam.ok("put", path("big"));
    expect(added()).toHaveLength(1);
    expect(await sam.ok("put", path("next"), "--replace", id)).toBe(id);
    await sam.ok("get", id, "--version", "1", "-o", path("first"));
    expect([readFileSync(path("first")).equals(content), await sam.ok("get", id, "-o", "-")]).toEqual([true, "second"]);
  });

  test("a blob damaged on storage's disk is exit 4, and leaves nothing of its folder", async () => {
    const path = workspace({ "pair/a": "fine", "pair/b": randomBytes(777) });
    await sam.ok("put", path("pair"));
    const blob = readdirSync(join(storage.dir, "blobs"))
      .map((name) => join(storage.dir, "blobs", name))
      .find((file) => statSync(file).size === 777 + 48);
    writeFileSync(blob, readFileSync(blob).fill(0, 0, 8));
    const { id } = (await listed(sam, "--folders")).find(({ name }) => name === "pair");
    await expectFailure(sam.run(["get", id, "-o", path("out")]), 4, "b: The file is damaged");
    expect(path.list()).toEqual(["pair", "pair/a", "pair/b"]);
  });
});

test("with servers down, what can work does, and the rest is exit 5 and names the server", async () => {
  const path = workspace({ in: "hello" });
  const id = await sam.ok("put", path("in"), "-p", POLICY);
  await storage.stop();
  for (const args of [["ls"], ["put", path("in")], ["get", id, "-o", path("out")]])
    await expectFailure(sam.run(args), 5, `Could not reach ${storage.url}`);
  const late = await federation.user("late@hospital.example", [hospital]);
  await late.ok("sync");
  const link = await hospital.invite(late.id);

  await federation.stopAll();
  for (const args of [["sync"], ["join", link], ["trust", hospital.address]])
    await expectFailure(late.run(args), 5, `Could not reach ${hospital.url}`);
  expect(await late.run(["seal", path("in"), "-p", POLICY, "-o", path("offline.pseal")])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("warning: Could not reach"),
  });
  expect(await ana.ok("open", path("offline.pseal"), "-o", "-")).toBe("hello");
  expect((await ana.run(["open", shared("results.pseal"), "-o", "-"])).bytes.equals(CONTENT)).toBe(true);
  expect(path.list()).toEqual(["in", "offline.pseal"]);

  await federation.startAll();
  expect(await ana.ok("get", id, "-o", "-")).toBe("hello");
});
