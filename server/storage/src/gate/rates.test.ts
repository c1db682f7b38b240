import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createMetricsApp } from "../index.ts";
import { person } from "../people.fixture.ts";
import { FOLDER, onEachBackEnd, serve, startWorld } from "../storage.fixture.ts";
import { networkOf } from "./rates.ts";

async function statuses(count, send) {
  const all = [];
  for (let i = 0; i < count; i++) all.push((await send()).status);
  return all;
}
const tenOf = (status) => [...Array(10).fill(status), 429, 429];

onEachBackEnd((backEnd) => {
  test("an account's requests are counted over all its devices and all instances, and hold up nobody else", async () => {
    const { h, storage, sam, eve } = await startWorld(backEnd, { rateLimit: 1 });
    const devices = [sam, sam, await person(storage, sam.id, h)];
    const guest = await eve.request();
    let turn = 0;
    expect(await statuses(12, () => devices[turn++ % 3].fetch("/v1/usage"))).toEqual(tenOf(200));
    const refused = await sam.fetch("/v1/usage");
    expect([(await refused.json()).code, refused.headers.get("retry-after")]).toEqual([
      "rate-limited",
      expect.stringMatching(/^\d+$/),
    ]);
    expect(await statuses(12, () => guest.fetch("/v1/request"))).toEqual(tenOf(200));
    expect(await eve.list()).toEqual([]);
    storage.clock.now += 10_000;
    expect(await sam.list()).toEqual([]);
  });

  test("strangers are counted by the address that the proxy saw, and those signed in there go on", async () => {
    const { storage, sam } = await startWorld(backEnd, { anonymousRateLimit: 1 });
    const from = (address) => ({ headers: { "x-forwarded-for": `${Math.random()}, ${address}` } });
    const challenge = (address) => fetch(`${storage.url}/v1/challenges`, { method: "POST", ...from(address) });
    expect(await statuses(12, () => challenge("192.0.2.1"))).toEqual(tenOf(200));
    expect(await statuses(12, () => fetch(`${storage.url}/v1/usage`, from("192.0.2.2")))).toEqual(tenOf(401));
    for (const path of ["/v1/usage", "/healthz"]) expect((await sam.fetch(path, from("192.0.2.1"))).status).toBe(200);
  });
});

test("one IPv6 network is one address", () => {
  expect(["2001:db8:0:1::5", "2001:DB8:0:01:a:b:c:d", "2001:db8::1", "::ffff:192.0.2.1"].map(networkOf)).toEqual([
    "2001:db8:0:1",
    "2001:db8:0:1",
    "2001:db8:0:0",
    "192.0.2.1",
  ]);
});

test("metrics are not on the public port and name no person or file, and the log has each request's id", async () => {
  const { storage, sam } = await startWorld(FOLDER);
  const id = await sam.put(null);
  await sam.read(id, { "x-request-id": "from-the-proxy" });
  const answer = await sam.fetch("/metrics", { headers: { "x-request-id": 'a "quoted" one' } });
  expect([answer.status, answer.headers.get("x-request-id")]).toEqual([404, expect.stringMatching(/^[0-9a-f-]{36}$/)]);

  const metrics = await (await fetch(`${await serve(createMetricsApp(storage.storage))}/metrics`)).text();
  expect(metrics).toContain('polyseal_request_seconds_count{method="POST",route="/v1/files",status="200"} 1');
  expect(metrics).toContain('polyseal_blob_bytes_total{direction="out"} 148');
  expect(metrics).toContain(`polyseal_used_bytes{organisation="h.example"} ${await sam.used()}`);
  const log = readFileSync(storage.logPath, "utf8");
  expect(
    log
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toContainEqual(expect.objectContaining({ request: "from-the-proxy", status: 200 }));
  for (const secret of [id, sam.id, sam.session.token]) expect(metrics + log).not.toContain(secret);
});
