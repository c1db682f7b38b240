import { readyWorkers, serveJobs, startWorkers, useWorkers } from "@polyseal/primitives";
import { loadCurve } from "@polyseal/wasm";
import { afterEach, describe, expect, test, vi } from "vitest";
import { and, authority, claiming, of, or, row } from "./authorities.fixture.ts";
import { openSpread, sealSpread } from "./capsule.ts";
import { CAPSULE_JOBS, openCapsule, sealCapsule } from "./index.ts";

const [ANA, BO] = ["ana@h.example", "bo@u.example"];
const refused = expect.objectContaining({ code: "bad-capsule" });

await loadCurve();
const authorities = [authority(), authority()];
const rows = Array.from({ length: 28 }, (_, x) => row(`x${x}`, x % 2));
const context = {
  tree: and(...rows.slice(0, 10), of(12, ...rows.slice(10, 26)), or(...rows.slice(26))),
  keys: authorities.map(({ key }) => key),
};
const keys = Object.fromEntries(rows.map(({ token, key }) => [token, authorities[key].issue(ANA, token)]));
const ana = claiming(ANA, keys);
const sealed = sealCapsule(context);

const ports = [];
afterEach(() => {
  for (const port of ports.splice(0)) port.close();
});

/** A worker on this thread, behind a real channel, so that every job and result is cloned. Gives the jobs sent. */
async function connect(cores, meddle = (deliver) => deliver()) {
  const jobs = [];
  const start = (onMessage, onFailure) => {
    const { port1, port2 } = new MessageChannel();
    ports.push(port1);
    port1.onmessage = ({ data }) => onMessage(data);
    serveJobs(port2, CAPSULE_JOBS);
    return {
      send(job) {
        jobs.push(job.name);
        meddle(() => port1.postMessage(job), onFailure);
      },
    };
  };
  useWorkers({ start, cores });
  startWorkers();
  await vi.waitUntil(() => readyWorkers() === cores - 1, 60_000);
  return jobs;
}

test.each([1, 2, 4])("on %i threads, capsules are those of one thread, both ways", async (cores) => {
  const jobs = await connect(cores);
  const spread = await sealSpread(context);
  expect(openCapsule(context, spread.capsule, ana)).toEqual(spread.secret);
  expect(await openSpread(context, sealed.capsule, ana)).toEqual(sealed.secret);
  expect(new Set(jobs)).toEqual(new Set(cores > 1 ? ["seal", "open"] : []));
});

describe("with workers, the cryptography still refuses", () => {
  test.each([0, 21, 26, 27])("a change in row %i, whoever has it", async (x) => {
    await connect(2);
    for (const offset of [100, 600].map((part) => 32 + x * 816 + part)) {
      const changed = sealed.capsule.with(offset, sealed.capsule[offset] ^ 1);
      await expect(openSpread(context, changed, ana)).rejects.toThrow(refused);
    }
  });

  test("a pooled key", async () => {
    await connect(2);
    const pooled = claiming(ANA, { ...keys, x26: authorities[0].issue(BO, "x26") });
    await expect(openSpread(context, sealed.capsule, pooled)).rejects.toThrow(refused);
  });

  test.each([true, false])("a public key that is not valid, with rows: %s", async (isUsed) => {
    await connect(2);
    const invalid = { ...context.keys[1], E: new Uint8Array(576) };
    const keys = isUsed ? [context.keys[0], invalid] : [...context.keys, invalid];
    await expect(sealSpread({ ...context, keys })).rejects.toThrow(expect.objectContaining({ code: "bad-key" }));
  });
});

describe("the caller does the work", () => {
  test("of a worker that dies with jobs in hand", async () => {
    const jobs = await connect(2, (_, die) => setTimeout(die));
    expect(await openSpread(context, sealed.capsule, ana)).toEqual(sealed.secret);
    expect(jobs).toEqual(["open", "open"]);
  });

  test.each([
    ["never starts", () => ({ send: () => expect.unreachable() })],
    ["cannot be made", () => expect.unreachable()],
  ])("of a worker that %s", async (_, start) => {
    useWorkers({ start, cores: 2 });
    startWorkers();
    expect(await openSpread(context, sealed.capsule, ana)).toEqual(sealed.secret);
  });
});
