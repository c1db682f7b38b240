import { installChromium } from "./chromium.mjs";
import { build, install, runTool } from "./steps.mjs";

install();
installChromium();
build();
runTool("vitest", ["run"]);
runTool("playwright", ["test", "--config", "e2e"]);
