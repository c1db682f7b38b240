import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";

export const unzip = (...args) =>
  String(
    execFileSync("unzip", args, { env: { ...process.env, LC_ALL: "C.UTF-8" }, stdio: ["ignore", "pipe", "pipe"] }),
  );

/** What the `unzip` program makes of a ZIP file: each file's text, and null for each folder, by path. */
export function unzipped(bytes) {
  const dir = mkdtempSync(join(tmpdir(), "polyseal-"));
  try {
    writeFileSync(join(dir, "file.zip"), bytes);
    unzip("-q", join(dir, "file.zip"), "-d", join(dir, "out"));
    return Object.fromEntries(
      readdirSync(join(dir, "out"), { recursive: true, withFileTypes: true }).map((entry) => {
        const path = join(entry.parentPath, entry.name);
        return [relative(join(dir, "out"), path), entry.isFile() ? readFileSync(path, "latin1") : null];
      }),
    );
  } finally {
    rmSync(dir, { recursive: true });
  }
}
