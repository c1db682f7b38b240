import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fillSections } from "./markdown.ts";

// This runs from packages/bench/dist.
const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** Rewrites the marked sections of the README and the docs, and the images. Gives the sections that have no place. */
export function writeDocs(sections: Record<string, string>, images: Record<string, string>): string[] {
  const pages = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
  const placed = ["README.md", ...pages.map((name) => join("docs", name))].flatMap((name) => {
    const filled = fillSections(readFileSync(join(ROOT, name), "utf8"), sections);
    if (filled.placed.length > 0) writeFileSync(join(ROOT, name), filled.page);
    return filled.placed;
  });
  for (const [name, content] of Object.entries(images)) writeFileSync(join(ROOT, "docs", name), content);
  return Object.keys(sections).filter((name) => !placed.includes(name));
}
