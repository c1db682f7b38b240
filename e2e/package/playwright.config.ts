import base from "../playwright.config.ts";

export default { ...base, testDir: ".", outputDir: "../../test-results/package", timeout: 900_000 };
