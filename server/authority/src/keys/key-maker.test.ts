import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { acceptKeys, generateMasterSecret, keyIdOf, loadCurve, publicKeyOf } from "@polyseal/abe";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { inWorkers } from "./key-maker.ts";

test("threads give each person their own keys, and one that fails is replaced", async () => {
  const dir = mkdtempSync(join(tmpdir(), "polyseal-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const outfile = join(dir, "worker.cjs");
  const contents = 'require("./key-maker.ts").serveKeys(require("node:worker_threads").parentPort)';
  await build({ stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, platform: "node", outfile });
  await loadCurve();
  const [make, secret] = [inWorkers(outfile), generateMasterSecret()];
  const key = publicKeyOf(secret, new Uint8Array(32));
  const labels = [{ keyId: keyIdOf(key), token: "member", epoch: 0 }];

  await expect(make({ secret, id: "a@h.example", labels: null })).rejects.toThrow("thread");
  const ids = ["a@h.example", "b@h.example", "c@h.example"];
  const made = await Promise.all(ids.map((id) => make({ secret, id, labels })));
  for (const [i, id] of ids.entries()) expect(acceptKeys(key, id, labels, made[i])).toHaveLength(1);
  expect(() => acceptKeys(key, ids[0], labels, made[1])).toThrow("does not fit");
});
