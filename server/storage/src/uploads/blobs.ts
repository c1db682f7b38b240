import { createHash } from "node:crypto";
import { createReadStream, mkdirSync } from "node:fs";
import { open, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { FileStore } from "@tus/file-store";

async function sync(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  await handle.sync().finally(() => handle.close());
}

/** Blobs in a folder. A blob is uploaded in place, and never changes once a version has claimed it. */
export class Blobs {
  readonly tusStore: FileStore;
  readonly #dir: string;

  constructor(dir: string) {
    mkdirSync(dir, { recursive: true });
    this.#dir = dir;
    this.tusStore = new FileStore({ directory: dir });
  }

  async size(id: string): Promise<number> {
    return (await stat(join(this.#dir, id))).size;
  }

  /** `end` is the last byte. */
  read(id: string, range: { start: number; end?: number }): Readable {
    return createReadStream(join(this.#dir, id), { ...range, highWaterMark: 1024 * 1024 });
  }

  async digestFrom(id: string, start: number): Promise<Buffer> {
    const hash = createHash("sha256");
    for await (const piece of this.read(id, { start })) hash.update(piece);
    return hash.digest();
  }

  /** Puts the blob and its directory entry on the disk. */
  async makeDurable(id: string): Promise<void> {
    await sync(join(this.#dir, id), "r+");
    if (process.platform !== "win32") await sync(this.#dir, "r");
  }

  /** Drops tus's record of an upload, and keeps the blob. */
  async forgetUpload(id: string): Promise<void> {
    await rm(join(this.#dir, `${id}.json`), { force: true });
  }

  async remove(id: string): Promise<void> {
    await rm(join(this.#dir, id), { force: true });
    await this.forgetUpload(id);
  }
}
