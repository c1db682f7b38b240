import { once } from "node:events";
import { request } from "node:https";
// An admin's first day and worst day, by the commands and the configuration in docs/authority.md.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { freePorts, launch, ROOT, run, stop, succeed, waitUntilHealthy } from "../support/program.ts";

const root = mkdtempSync(join(tmpdir(), "polyseal-"));
afterAll(() => rmSync(root, { recursive: true }));
const path = (name) => join(root, name);
const sample = (name) => `${ROOT}server/authority/samples/${name}`;

async function serve(dir, port, env) {
  const server = launch(["authority", "serve", "--dir", path(dir), "--port", String(port)], { stdio: "ignore", env });
  onTestFinished(() => stop(server));
  await waitUntilHealthy(`http://127.0.0.1:${port}`, server);
  return server;
}

test("import previews, imports, refuses a bad row, and holds back a sync that takes too much", async () => {
  const admin = (...args) => run(["authority", ...args, "--dir", path("import")]);
  const { flags, activePeople } = JSON.parse(readFileSync(sample("expected.json")));
  const people = async () =>
    Object.fromEntries(
      JSON.parse((await admin("people", "--json")).stdout)
        .filter(({ active }) => active)
        .map(({ id, attributes }) => [id, attributes]),
    );
  await admin("init", "--name", "h.example", "--url", "http://127.0.0.1:1");

  expect(await admin("import", sample("bad-row.csv"), ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Line 3"),
  });
  expect((await admin("import", sample("entra-bulk.csv"), ...flags, "--dry-run")).stdout).toMatch(
    /^ana@h\.example +new, \+department=cardiology, \+staff\n.*\n.*\ndi@h\.example +new, suspended$/,
  );
  expect(await people()).toEqual({});
  await admin("import", sample("powershell-utf16.csv"), ...flags);
  expect(await people()).toEqual(activePeople);

  writeFileSync(path("short.csv"), "email,department\nana@h.example,Cardiology\n");
  expect(await admin("import", path("short.csv"), ...flags, "--sync")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--force"),
  });
  await admin("import", path("short.csv"), ...flags, "--sync", "--force");
  expect(await people()).toEqual({ ...activePeople, "bo@h.example": [], "cy@u.example": [] });
  expect(JSON.parse((await admin("audit", "--verify", "--json")).stdout).at(-1)).toMatchObject({
    actor: expect.stringMatching(/^command line/),
    action: "revoke",
    subject: "cy@u.example",
  });
});

test("encrypted keys need their passphrase, and survive a backup taken while serving", async () => {
  const port = await freePorts();
  const env = { POLYSEAL_PASSPHRASE: "pässword one" };
  const admin = (dir, ...args) => succeed(["authority", ...args, "--dir", path(dir)], { env });
  const user = (...args) => run(args, { home: path("ana") });
  await admin("first", "init", "--name", "h.example", "--url", `http://127.0.0.1:${port}`, "--encrypt-keys");
  const server = await serve("first", port, env);
  await admin("first", "rotate-key");
  await user("join", await admin("first", "invite", "ana@h.example"));
  await admin("first", "backup", path("backup"));
  expect(statSync(path("backup")).mode & 0o077).toBe(0);
  await stop(server);

  await admin("second", "restore", path("backup"));
  for (const dir of ["first", "second"]) {
    expect(readFileSync(path(`${dir}/authority.keys`)).includes("signingSecret")).toBe(false);
    expect(await run(["authority", "people", "--dir", path(dir)])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("POLYSEAL_PASSPHRASE"),
    });
  }
  expect(
    await run(["authority", "people", "--dir", path("second")], { env: { POLYSEAL_PASSPHRASE: "other" } }),
  ).toMatchObject({ status: 2, stderr: expect.stringContaining("passphrase is wrong") });
  await serve("second", port, env);
  expect(await admin("second", "confirm", "--dry-run")).toContain("PARTNERS  none");
  expect(await user("sync")).toMatchObject({ status: 1, stderr: expect.stringContaining("restored from a backup") });
  expect(await admin("second", "confirm")).toMatch(/ana@h\.example +active\n\nDEVICE.*\n[0-9a-f]{40} +ana@h\.example/);
  expect((await user("sync")).status).toBe(0);
});

const PATH = `${process.env.PATH}:/usr/sbin`;
const hasNginx = spawnSync("nginx", ["-v"], { env: { PATH } }).status === 0;

test.skipIf(!hasNginx && !process.env.CI)(
  "the nginx configuration serves an authority over TLS (skipped where nginx is not installed)",
  async () => {
    const port = await freePorts(2);
    const url = `https://127.0.0.1:${port}`;
    const certificate = [
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-subj",
      "/CN=test",
      "-addext",
      "subjectAltName=IP:127.0.0.1",
    ];
    execFileSync("openssl", ["req", ...certificate, "-keyout", path("privkey.pem"), "-out", path("fullchain.pem")], {
      stdio: "ignore",
    });
    const site = /```nginx\n(.*?)```/s
      .exec(readFileSync(`${ROOT}docs/authority.md`, "utf8"))[1]
      .replace("listen 443", `listen 127.0.0.1:${port}`)
      .replace("8441", port + 1)
      .replaceAll("/etc/ssl/polyseal", root);
    const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
      .map((name) => `${name}_temp_path ${path(name)};`)
      .join(" ");
    writeFileSync(
      path("nginx.conf"),
      `daemon off; master_process off; pid ${path("nginx.pid")}; events {} http { access_log ${path("access.log")}; ${folders} ${site} }`,
    );
    const nginx = spawn("nginx", ["-e", path("nginx.log"), "-c", path("nginx.conf")], {
      stdio: "ignore",
      env: { PATH },
    });
    onTestFinished(() => stop(nginx));

    const options = { home: path("tls-user"), env: { NODE_EXTRA_CA_CERTS: path("fullchain.pem") } };
    const admin = (...args) => run(["authority", ...args, "--dir", path("tls")], options);
    await admin("init", "--name", "h.example", "--url", url);
    await vi.waitFor(
      async () =>
        expect(await admin("check")).toMatchObject({
          status: 5,
          stdout: expect.stringContaining("the proxy in front of it answered 502"),
        }),
      { timeout: 30_000 },
    );
    await serve("tls", port + 1);
    expect(await admin("check")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^ok +Own URL.*FAIL +Storage.*set-storage/s),
    });

    const link = (await admin("invite", "ana@h.example")).stdout;
    expect(await run(["join", link], { home: options.home })).toMatchObject({
      status: 5,
      stderr: expect.stringContaining("certificate"),
    });
    expect(await run(["join", link], options)).toMatchObject({ status: 0, stderr: "" });

    const statusOf = async (method, target, body) => {
      const sent = request(url + target, {
        method,
        ca: readFileSync(path("fullchain.pem")),
        agent: false,
        headers: { "content-type": "application/json" },
      }).end(body);
      return (await once(sent, "response"))[0].resume().statusCode;
    };
    // The largest web import gets through to the server, which wants a session.
    const upload = JSON.stringify({ file: Buffer.alloc(2 * 2 ** 20).toString("base64url") });
    expect(await statusOf("POST", "/v1/admin/imports/columns", upload)).toBe(401);
    expect([await statusOf("GET", "/oidc/callback?code=SECRET"), await statusOf("GET", "/healthz?last")]).toEqual([
      400, 200,
    ]);
    await vi.waitFor(() => expect(readFileSync(path("access.log"), "utf8")).toContain("?last"), { timeout: 30_000 });
    expect(readFileSync(path("access.log"), "utf8")).not.toContain("SECRET");
  },
);
