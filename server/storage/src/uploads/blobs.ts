import { createHash } from "node:crypto";
import { createReadStream, mkdirSync } from "node:fs";
import { open, rm, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { FileStore } from "@tus/file-store";

async function sync(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  await handle.sync().finally(() => handle.close());
}

/**
 * tus takes an upload's offset from the file's size. After a power cut, that can count bytes which never reached the
 * disk. This store counts only those that it has synced.
 */
class SyncedStore extends FileStore {
  override async write(readable: Readable, id: string, offset: number): Promise<number> {
    const path = join(this.directory, id);
    await truncate(path, offset);
    try {
      return await super.write(readable, id, offset);
    } finally {
      const { size } = await stat(path);
      await sync(path, "r+");
      await this.configstore.set(id, Object.assign(await this.getUpload(id), { offset: size }));
    }
  }

  override async getUpload(id: string): ReturnType<FileStore["getUpload"]> {
    const upload = await super.getUpload(id);
    return Object.assign(upload, { offset: Math.min(upload.offset, (await this.configstore.get(id))?.offset ?? 0) });
  }
}

/** Blobs in a folder. A blob is uploaded in place, and never changes once a version has claimed it. */
export class Blobs {
  readonly tusStore: FileStore;
  readonly #dir: string;

  constructor(dir: string) {
    mkdirSync(dir, { recursive: true });
    this.#dir = dir;
    this.tusStore = new SyncedStore({ directory: dir });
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

  /** How much of an upload is safely on the disk. */
  async received(id: string): Promise<number> {
    return this.tusStore.getUpload(id).then(
      ({ offset }) => offset,
      () => 0,
    );
  }

  /** Puts the blobs' directory entries on the disk. Their bytes were synced as they arrived. */
  async syncDirectory(): Promise<void> {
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
