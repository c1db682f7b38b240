import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startFederation } from "../support/federation.ts";

const federation = await startFederation();
afterAll(() => federation.close());
const path = (name) => join(federation.dir, name);

test("a policy large enough for workers seals, opens, and lets the program end", async () => {
  const { hospital } = federation;
  const flags = Array.from({ length: 120 }, (_, i) => `flag-${i}`);
  const sam = await federation.user("sam@hospital.example", [hospital]);
  const ana = await federation.user("ana@hospital.example", [hospital, ...flags.slice(60)]);
  const policy = `60 of (${flags.map((flag) => `${flag}@hospital.example`).join(", ")})`;
  writeFileSync(path("content"), "For the well qualified.");
  await sam.ok("seal", path("content"), "-p", policy, "--allow-unknown", "-o", path("sealed"));
  await ana.ok("open", path("sealed"), "-o", path("opened"));
  expect(readFileSync(path("opened"), "utf8")).toBe("For the well qualified.");

  const ben = await federation.user("ben@hospital.example", [hospital, ...flags.slice(61)]);
  expect((await ben.run(["open", path("sealed"), "-o", path("refused")])).status).toBe(3);
  expect(existsSync(path("refused"))).toBe(false);
});
