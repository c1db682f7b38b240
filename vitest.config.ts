import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{wasm,packages,server,apps,scripts,e2e}/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
