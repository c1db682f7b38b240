import type { Plugin } from "vite";

const EMBEDDED = /const wasmBase64 = '([^']+)';\s*const wasmBytes = [^\n]+/;
const INSTANTIATE = "WebAssembly.instantiate(wasmBytes, imports)";

/**
 * mcl-wasm carries its WebAssembly as base64 inside a script. As a file of its own it compresses by a third more, needs
 * no decoding, and compiles while it arrives.
 */
export const mclAsFile = (): Plugin => ({
  name: "mcl-as-file",
  enforce: "pre",
  transform(source, id) {
    if (!/mcl-wasm.dist.mcl_c\.js$/.test(id)) return undefined;
    const [embedded, base64] = EMBEDDED.exec(source) ?? [];
    if (!embedded || !base64 || !source.includes(INSTANTIATE))
      this.error("mcl-wasm loads in another way now: review the mcl-as-file plugin.");
    const file = this.emitFile({ type: "asset", name: "mcl.wasm", source: Buffer.from(base64, "base64") });
    const streamed = `WebAssembly.instantiateStreaming(fetch(import.meta.ROLLUP_FILE_URL_${file}), imports)`;
    return { code: source.replace(embedded, "").replace(INSTANTIATE, streamed), map: null };
  },
});
