import { installChromium } from "./chromium.mjs";
import { installUnzip } from "./programs.mjs";
import { startServices } from "./services.mjs";
import { build, install, runTool, say } from "./steps.mjs";

const SKIPPED = "the tests of storage on PostgreSQL and S3. CONTRIBUTING.md says how to install those";

install();
installChromium();
installUnzip();
build();
Object.assign(process.env, await startServices());
const hasServices = Boolean(process.env.POLYSEAL_TEST_POSTGRES);
if (!hasServices && process.env.POLYSEAL_TEST_ALL) {
  say(`This run may not skip ${SKIPPED}.`);
  process.exit(1);
}
runTool("vitest", ["run"]);
runTool("playwright", ["test", "--config", "e2e"]);
if (!hasServices) say(`Skipped ${SKIPPED}.`);
