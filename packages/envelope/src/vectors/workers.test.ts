import { readFileSync } from "node:fs";
import { readyWorkers, startWorkers, useWorkers } from "@polyseal/primitives";
import { afterAll, expect, test, vi } from "vitest";
import { ChunkCipher, serveWork } from "../index.ts";
import { gunzip, loadReader, outcomeOf, whole } from "./check.fixture.ts";

const read = (name) => readFileSync(new URL(`../../vectors/v1/${name}`, import.meta.url));
const vectors = JSON.parse(read("vectors.json")).filter(({ name }) => /^(chunk|size)-/.test(name));
const reader = await loadReader(JSON.parse(read("reader.json")));

// A worker on this thread, behind a real channel.
const { port1, port2 } = new MessageChannel();
afterAll(() => port1.close());
const answers = [];
useWorkers({
  cores: 2,
  forChunks: true,
  start(onMessage) {
    port1.onmessage = ({ data }) => {
      answers.push(data?.bytes ? "done" : "nothing");
      onMessage(data);
    };
    void serveWork(port2);
    return { send: (job, transfer) => port1.postMessage(job, transfer) };
  },
});
startWorkers();
await vi.waitUntil(readyWorkers, 60_000);

test("with a worker that takes chunks, the vectors give the same results, and it refuses the bad ones itself", async () => {
  answers.length = 0;
  for (const { name, about: _about, ...expected } of vectors) {
    const outcome = await outcomeOf(whole(await gunzip(read(`${name}.pseal.gz`))), reader);
    expect({ name, ...outcome }).toEqual({ name, ...expected });
  }
  expect(new Set(answers)).toEqual(new Set(["done", "nothing"]));
});

test("a worker encrypts as the caller does, leaves it its bytes, and opens only the chunk that was signed", async () => {
  const cipher = await ChunkCipher.create(new Uint8Array(32), { owner: null, nonce: new Uint8Array(16), version: 1 });
  const block = { index: 0, isLast: false, bytes: Uint8Array.of(1, 2, 3) };
  // The worker takes two at once, so the third is the caller's own.
  const [first, , own] = await Promise.all([block, block, block].map((same) => cipher.encrypt(same)));
  expect(first).toEqual(own);

  expect(await cipher.openElsewhere({ ...block, bytes: own.bytes }, own.hash)).toEqual(block.bytes);
  const forged = await cipher.encrypt({ ...block, bytes: Uint8Array.of(6, 6, 6) });
  expect(await cipher.openElsewhere({ ...block, bytes: forged.bytes }, own.hash)).toBeUndefined();
});
