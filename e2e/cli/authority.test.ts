import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { freePorts, launch, occupy, run, stop, succeed, waitUntilHealthy } from "../support/program.ts";

const root = mkdtempSync(join(tmpdir(), "polyseal-"));
afterAll(() => rmSync(root, { recursive: true }));
const dir = join(root, "hospital");
const port = await freePorts();
const url = `http://127.0.0.1:${port}`;
const admin = (...args) => succeed(["authority", ...args, "--dir", dir]);
await admin("init", "--name", "Hospital.example", "--url", `${url}/`);

test("the commands work while the server is not running", async () => {
  await admin("define", "department", "--choices", "Cardiology, oncology");
  await admin("define", "clearance", "--levels", "low,high");
  await admin("define", "years", "--range", "-5..99");
  await admin("define", "trained", "--date");
  await admin(
    "grant",
    "Ana@H.example",
    "Doctor",
    "department=cardiology",
    "department=oncology",
    "clearance=high",
    "years=-2",
    "trained=2026-03-02",
  );
  await admin("grant", "bo@h.example", "doctor", "--until", "2250-01-31");
  await admin("revoke", "ana@h.example", "department=oncology", "clearance");
  await admin("suspend", "bo@h.example");

  expect(await admin("address")).toMatch(new RegExp(`^${url}#[0-9a-f]{64}$`));
  expect(await run(["authority", "invite", "cy@h.example", "--dir", dir])).toMatchObject({
    stdout: expect.stringMatching(new RegExp(`^${url}/join#\\S+$`)),
    stderr: "",
  });
  expect(JSON.parse(await admin("people", "--json"))).toEqual([
    {
      id: "ana@h.example",
      active: true,
      attributes: ["department=cardiology", "doctor", "trained=2026-03-02", "years=-2"],
    },
    { id: "bo@h.example", active: false, attributes: ["doctor"] },
    { id: "cy@h.example", active: true, attributes: [] },
  ]);
});

test.each([
  [["init", "--name", "other.example", "--url", url], 2, "already holds an authority"],
  [["grant", "ana", "doctor"], 2, "not an e-mail address"],
  [["grant", "ana@h.example", "doctor", "--until", "03/04/2030"], 2, "YYYY-MM-DD"],
  [["define", "x", "--range", "9..0"], 2, "ends before it starts"],
  [["define", "x", "--date", "--levels", "a,b"], 2, "cannot be used with"],
  [["suspend", "nobody@h.example"], 2, "knows nobody"],
  [["partner", url], 2, "URL#fingerprint"],
  [["partner", `${url}#${"0".repeat(64)}`], 5, `Could not reach ${url}`],
])("authority %j fails with %i", async (args, status, cause) => {
  const keys = readFileSync(join(dir, "authority.keys"));
  expect(await run(["authority", ...args, "--dir", dir])).toMatchObject({
    status,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
  expect(readFileSync(join(dir, "authority.keys"))).toEqual(keys);
});

test("serve names a port that is taken", async () => {
  const squatter = await occupy(port);
  onTestFinished(() => new Promise((resolve) => squatter.close(resolve)));
  expect(await run(["authority", "serve", "--dir", dir])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`Port ${port} is taken`),
  });
});

test("a normal server has nothing of the demo, in its routes or in its scripts, and stops cleanly", async () => {
  const server = launch(["authority", "serve", "--dir", dir], { stdio: "ignore" });
  onTestFinished(() => stop(server));
  await waitUntilHealthy(url, server);
  for (const path of ["/demo/cast", "/demo/invitation", "/demo/revoke", "/demo/index.html", "/..%2fdemo/index.html"]) {
    for (const method of ["GET", "POST"]) expect((await fetch(url + path, { method })).status).toBe(404);
  }

  const scripts = new Map([["/", ""]]);
  for (const path of scripts.keys()) {
    const source = await (await fetch(url + path)).text();
    scripts.set(path, source);
    for (const [name] of source.matchAll(/[\w-]+-[\w-]{8}\.js/g))
      if (!scripts.has(`/assets/${name}`)) scripts.set(`/assets/${name}`, "");
  }
  expect([...scripts.values()].filter((source) => source.includes("WebAssembly"))).not.toEqual([]);
  expect([...scripts].filter(([, source]) => /\/demo\/|polyseal.demo/.test(source)).map(([path]) => path)).toEqual([]);
  expect(await stop(server, "SIGINT")).toBe(0);
});
