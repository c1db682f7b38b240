import { cp } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const manifest = require.resolve("pdfjs-dist/package.json");

/** Where the app finds the fonts, character maps and decoders that a PDF may need. Its name changes with them. */
export const PDF_DATA = `/assets/pdf-${(require(manifest) as { version: string }).version}/`;

export async function copyPdfData(outDir: string): Promise<void> {
  for (const part of ["standard_fonts", "cmaps", "wasm"])
    await cp(join(dirname(manifest), part), join(outDir, PDF_DATA, part), { recursive: true });
}
