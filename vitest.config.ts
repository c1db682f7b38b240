import { defineConfig } from "vitest/config";
import { awsEnvironment } from "./scripts/services.mjs";

export default defineConfig({
  test: {
    include: ["{wasm,packages,server,apps,scripts,e2e}/**/*.test.ts"],
    env: awsEnvironment(),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
