import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { ChunkThread } from "./chunk-thread.ts";

const threadOf = (script) => ChunkThread.start(new URL(`data:text/javascript,${script}`));
const withTwoCores = test.skipIf(availableParallelism() < 2);

withTwoCores("a busy worker turns a task down, and those that it holds fail when it is stopped", async () => {
  const thread = threadOf("setInterval(() => {}, 1000)");
  const held = Promise.allSettled([0, 1, 2].map((index) => thread.offer("readChunk", {}, index)));
  expect(await thread.offer("readChunk", {}, 3)).toBeUndefined();
  await thread.stop();
  expect((await held).map(({ status }) => status)).toEqual(["rejected", "rejected", "rejected"]);
});

withTwoCores("a worker that fails leaves its tasks to the caller", async () => {
  const thread = threadOf("throw new Error()");
  expect([await thread.offer("readChunk", {}, 0), await thread.offer("readChunk", {}, 1)]).toEqual([
    undefined,
    undefined,
  ]);
  await thread.stop();
});
