import { expect, test, vi } from "vitest";
import { sourceOf } from "./streams.ts";

const MIB = 2 ** 20;

test("a blob is read one step ahead, and a failure ahead waits for its turn", async () => {
  const blob = new Blob([new Uint8Array(40 * MIB)]);
  const slice = vi.spyOn(blob, "slice");
  const pieces = sourceOf(blob).read(0, blob.size, 8 * MIB);
  await pieces.next();
  expect(slice.mock.calls).toEqual([
    [0, 8 * MIB],
    [8 * MIB, 16 * MIB],
  ]);
  slice.mockReturnValue({ arrayBuffer: () => Promise.reject(new Error("The file has changed.")) });
  expect((await pieces.next()).value).toHaveLength(8 * MIB);
  await expect(pieces.next()).rejects.toMatchObject({ code: "source-changed" });
});
