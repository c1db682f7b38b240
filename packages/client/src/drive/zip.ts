import { piecesOf, streamOf } from "@polyseal/envelope";
import { type Bytes, PolysealError, toPolysealError } from "@polyseal/primitives";
import type { FolderContents, ReadOptions } from "./download.ts";
import { type PlannedPath, planPaths } from "./paths.ts";

// The first and last days that a ZIP file's dates can hold, in any time zone.
const [EARLIEST, LATEST] = [Date.UTC(1980, 0, 2), Date.UTC(2107, 11, 30)];

async function* contentOf({ item, path }: PlannedPath, options: ReadOptions): AsyncGenerator<Bytes> {
  try {
    yield* piecesOf(item.read(options));
  } catch (thrown) {
    const { code, message } = toPolysealError(thrown);
    throw new PolysealError(code, code === "cancelled" ? message : `${path}: ${message}`);
  }
}

/** A ZIP file of the items, made as it is read. If a file cannot be read the stream errors, and the error names it. */
export async function zipOf(
  items: FolderContents["items"],
  { signal }: Pick<ReadOptions, "signal"> = {},
): Promise<{ size: number; stream: ReadableStream<Bytes> }> {
  const { makeZip, predictLength } = await import("client-zip");
  const members = planPaths(items).map((planned) => {
    const { kind, size, modified } = planned.item.entry;
    const lastModified = new Date(Math.min(Math.max(modified, EARLIEST), LATEST));
    return kind === "file"
      ? { name: planned.path, lastModified, size, input: streamOf(contentOf(planned, { signal })) }
      : { name: `${planned.path}/`, lastModified };
  });
  const size = Number(predictLength(members.map(({ name, size }) => (size === undefined ? { name } : { name, size }))));
  return { size, stream: makeZip(members) as ReadableStream<Bytes> };
}
