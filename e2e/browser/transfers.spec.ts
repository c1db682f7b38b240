import { createHash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  button,
  choose,
  download,
  drop,
  expect,
  heading,
  link,
  names,
  review,
  test,
  textFile,
  tray,
} from "../support/people.ts";

const MIB = 2 ** 20;
const sha = (bytes) => createHash("sha256").update(bytes).digest("hex");

function bigFile({ dir }, name, size = 40 * MIB) {
  const [path, bytes] = [join(dir, name), randomBytes(size)];
  writeFileSync(path, bytes);
  return { name, path, hash: sha(bytes) };
}

/** Notes the offset of each piece that is sent, and holds back those from `holdFrom` on. */
async function watchPieces(page) {
  const pieces = { offsets: [], holdFrom: Number.POSITIVE_INFINITY, held: 0 };
  await page.route("**/v1/uploads/*", (route) => {
    if (route.request().method() !== "PATCH") return route.continue();
    const offset = Number(route.request().headers()["upload-offset"]);
    if (offset >= pieces.holdFrom) return void pieces.held++;
    pieces.offsets.push(offset);
    return route.continue();
  });
  return pieces;
}

async function uploadPrivately(page, files) {
  await link(page, "My files").click();
  await choose(page, "Upload", files);
  await page.getByLabel("Only me").check();
  await button(page, "Seal and upload").click();
}

async function expectWhole(page, { name, hash }) {
  await expect(names(page).filter({ hasText: name })).toHaveCount(1, { timeout: 90_000 });
  expect(sha((await download(page, button(page, `Download ${name}`))).bytes)).toBe(hash);
}

test("an upload goes on after a reload, and starts afresh if the file has changed", async ({ federation, person }) => {
  const page = await person("rel@hospital.example", [federation.hospital]);
  page.on("dialog", (leaving) => leaving.accept());
  const pieces = await watchPieces(page);
  const interrupt = async (file) => {
    Object.assign(pieces, { holdFrom: 16 * MIB, held: 0 });
    await uploadPrivately(page, file.path);
    await expect.poll(() => pieces.held).toBe(1);
    await expect(tray(page).getByRole("progressbar")).toBeVisible();
    await page.reload();
    await expect(tray(page)).toContainText("Choose the same file to go on");
    await expect(names(page).filter({ hasText: file.name })).toHaveCount(0);
    Object.assign(pieces, { holdFrom: Number.POSITIVE_INFINITY, offsets: [] });
  };

  const same = bigFile(federation, "same.bin", 30 * MIB);
  await interrupt(same);
  await review(page, "interrupted");
  await choose(page, "Resume", textFile("another.txt"));
  await expect(page.getByText("That is not “same.bin”")).toBeVisible();
  await choose(page, "Resume", same.path);
  await expectWhole(page, same);
  expect(pieces.offsets[0]).toBeGreaterThanOrEqual(16 * MIB);

  // The same name, size and time, so that only the recorded hashes can tell.
  const first = bigFile(federation, "changed.bin", 30 * MIB);
  utimesSync(first.path, 1000, 1000);
  await interrupt(first);
  const changed = bigFile(federation, "changed.bin", 30 * MIB);
  utimesSync(changed.path, 1000, 1000);
  await choose(page, "Resume", changed.path);
  await expectWhole(page, changed);
  expect(pieces.offsets[0]).toBe(0);
  await expect(page.getByText(/^60(\.0)? MiB of 100 GiB used/)).toBeVisible();
});

test("an upload that stands still stops promising a speed", async ({ federation, person }) => {
  const page = await person("still@hospital.example", [federation.hospital]);
  (await watchPieces(page)).holdFrom = 16 * MIB;
  await uploadPrivately(page, bigFile(federation, "still.bin", 30 * MIB).path);
  await expect(tray(page)).toContainText(/MiB of 30(\.0)? MiB · waiting…/, { timeout: 60_000 });
});

test("an upload outlasts a lost connection, a restart of storage and the end of its sign-in, and can be cancelled", async ({
  federation,
  person,
}) => {
  const { hospital, storage } = federation;
  const page = await person("con@hospital.example", [hospital]);
  const file = bigFile(federation, "tough.bin");
  const seen = [];
  await page.route("**/v1/uploads/*", async (route) => {
    if (route.request().method() !== "PATCH") return route.continue();
    const piece = seen.push(Number(route.request().headers()["upload-offset"]));
    if (piece === 2) return route.abort("connectionreset");
    if (piece === 4) await storage.stop().then(() => storage.start());
    const headers = { ...route.request().headers(), ...(piece === 5 && { authorization: "Bearer expired" }) };
    return route.continue({ headers });
  });
  await uploadPrivately(page, file.path);
  await expect(tray(page)).toContainText(/MiB of 40(\.0)? MiB · .*\/s · .* left/);
  await expectWhole(page, file);
  expect(seen.filter((offset) => offset === 0)).toHaveLength(1);

  await page.unrouteAll();
  const pieces = Object.assign(await watchPieces(page), { holdFrom: 8 * MIB });
  const dropped = bigFile(federation, "dropped.bin", 20 * MIB);
  await uploadPrivately(page, dropped.path);
  await expect.poll(() => pieces.held).toBe(1);
  await review(page, "uploading");
  await button(page, "Cancel dropped.bin").click();
  await expect(tray(page)).toContainText("Cancelled.");
  await expect(page.getByText(/^40(\.0)? MiB of 100 GiB used/)).toBeVisible();
  await expect(names(page)).toHaveText([file.name]);
  pieces.holdFrom = Number.POSITIVE_INFINITY;
  await button(page, "Retry").click();
  await expectWhole(page, dropped);
});

/** Runs in the page. It makes the files that it is given in the spool, and lists what is there. */
async function spooled(added = []) {
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle("upload-pieces", { create: true });
  for (const name of added) await folder.getFileHandle(name, { create: true });
  return Array.fromAsync(folder.keys());
}

test("the pieces of an upload wait on the disk, and none stays there", async ({ federation, person }) => {
  const page = await person("spool@hospital.example", [federation.hospital]);
  const pieces = Object.assign(await watchPieces(page), { holdFrom: 16 * MIB });
  const file = bigFile(federation, "spooled.bin");
  await uploadPrivately(page, file.path);
  await expect.poll(() => pieces.held).toBe(1);
  await expect.poll(() => page.evaluate(spooled)).toHaveLength(2);
  await button(page, "Cancel spooled.bin").click();
  await expect(tray(page)).toContainText("Cancelled.");
  await expect.poll(() => page.evaluate(spooled)).toEqual([]);

  pieces.holdFrom = Number.POSITIVE_INFINITY;
  await button(page, "Retry").click();
  await expectWhole(page, file);
  const [abandoned, ofAnotherTab] = [`${Date.now() - 61 * 60_000}-0a`, `${Date.now()}-0b`];
  expect(await page.evaluate(spooled, [abandoned, ofAnotherTab])).toHaveLength(2);
  await page.reload();
  await expect.poll(() => page.evaluate(spooled), { timeout: 30_000 }).toEqual([ofAnotherTab]);

  await link(page, "My attributes").click();
  await button(page, "Sign out and forget this device").click();
  await page.getByLabel("I have the recovery code").check();
  await button(page, "Forget this device").click();
  await expect(heading(page, "Welcome to Polyseal")).toBeVisible();
  expect(await page.evaluate(spooled)).toEqual([]);
});

test("an upload goes through where its pieces cannot wait on the disk", async ({ federation, person }) => {
  const page = await person("nospool@hospital.example", [federation.hospital]);
  const [worker] = page.workers();
  const file = bigFile(federation, "unspooled.bin", 20 * MIB);
  await test.step("the disk is full", async () => {
    await worker.evaluate(() => {
      FileSystemSyncAccessHandle.prototype.write = () => {
        self.refusals = (self.refusals ?? 0) + 1;
        throw new DOMException("No room.", "QuotaExceededError");
      };
    });
    await uploadPrivately(page, file.path);
    await expectWhole(page, file);
    expect([await worker.evaluate(() => self.refusals), await page.evaluate(spooled)]).toEqual([1, []]);
  });
  await test.step("a private window has no file system", async () => {
    await worker.evaluate(() => {
      navigator.storage.getDirectory = () => Promise.reject(new DOMException("Not here.", "SecurityError"));
    });
    const other = bigFile(federation, "private.bin", 20 * MIB);
    await uploadPrivately(page, other.path);
    await expectWhole(page, other);
  });
});

test("a full quota says so, and the upload goes through once there is room", async ({ federation, person }) => {
  const { hospital, storage } = federation;
  const restart = async (args) => {
    await storage.stop();
    storage.args = args;
    await storage.start();
  };
  const usual = storage.args;
  await restart([...usual, "--quota", "3MiB"]);
  try {
    const page = await person("full@hospital.example", [hospital]);
    const [old, next] = [bigFile(federation, "old.bin", 2 * MIB), bigFile(federation, "next.bin", 2 * MIB)];
    await uploadPrivately(page, old.path);
    await expect(names(page)).toHaveText([old.name]);
    await uploadPrivately(page, next.path);
    await expect(tray(page).getByRole("alert")).toContainText(/storage limit of 3(\.0)? MiB/);
    await page.getByLabel("Select old.bin").check();
    await button(page, "Move to trash").click();
    await link(page, "Trash").click();
    await button(page, "Empty the trash").click();
    await button(page, "Delete for good").click();
    await button(page, "Retry").click();
    await link(page, "My files").click();
    await expectWhole(page, next);
  } finally {
    await restart(usual);
  }
});

test("a streamed download that breaks, is damaged or is cancelled fails in the browser too", async ({
  federation,
  person,
}) => {
  const { hospital, storage } = federation;
  const page = await person("dow@hospital.example", [hospital]);
  const file = bigFile(federation, "stream é.bin", 41 * MIB);
  await uploadPrivately(page, file.path);
  await expectWhole(page, file);
  await button(page, "Clear finished transfers").click();
  const failing = async (message, meanwhile) => {
    const [saved] = await Promise.all([page.waitForEvent("download"), button(page, `Download ${file.name}`).click()]);
    expect([saved.suggestedFilename(), new URL(saved.url()).pathname]).toEqual([
      file.name,
      expect.stringMatching(/^\/download\//),
    ]);
    await meanwhile?.(saved);
    await expect(tray(page)).toContainText(message);
    expect(await saved.failure()).not.toBeNull();
    await button(page, `Give up ${file.name}`).click();
  };

  storage.stallAfter = 20 * MIB;
  await failing(/Could not reach.*Nothing was saved/, () => storage.stop().then(() => storage.start()));
  await failing("Cancelled. Nothing was saved.", () => button(page, `Cancel ${file.name}`).click());
  await failing("Cancelled. Nothing was saved.", (saved) => saved.cancel());
  storage.stallAfter = undefined;

  const blob = readdirSync(join(storage.dir, "blobs"))
    .map((name) => join(storage.dir, "blobs", name))
    .find((path) => statSync(path).size === 41 * (MIB + 48));
  writeFileSync(blob, readFileSync(blob).fill(0, 41 * MIB - 16, 41 * MIB));
  await failing(/part 41 of 41 is not what the sender signed.*Nothing was saved/);
});

test("once visited, the app loads and opens a dropped sealed file with every server down", async ({
  federation,
  person,
}) => {
  const { hospital, dir } = federation;
  const page = await person("off@hospital.example", [hospital, "sailor"]);
  const sender = await federation.user("shore@hospital.example", [hospital]);
  const large = bigFile(federation, "charts.bin", 20 * MIB);
  writeFileSync(join(dir, "orders.md"), "# Sail at dawn");
  for (const name of ["orders.md", large.name])
    await sender.ok("seal", join(dir, name), "-p", "sailor@hospital.example", "-o", join(dir, `${name}.pseal`));
  await page.evaluate(() => navigator.serviceWorker.ready);
  const context = page.context();
  await page.close();

  await federation.stopAll();
  try {
    const later = await context.newPage();
    await (await context.newCDPSession(later)).send("Network.clearBrowserCache");
    await later.goto(`${hospital.url}/shared`);
    await expect(later.getByRole("alert")).toContainText("Could not reach");
    await drop(later, join(dir, "orders.md.pseal"));
    await expect(heading(later, "Sail at dawn")).toBeVisible();
    await expect(later.getByText("shore@hospital.example")).toBeVisible();
    await drop(later, `${large.path}.pseal`);
    await expect(heading(later, large.name)).toBeVisible();
    expect(sha((await download(later, button(later, "Download"))).bytes)).toBe(large.hash);
  } finally {
    await federation.startAll();
  }
});
