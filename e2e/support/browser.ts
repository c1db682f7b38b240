import { findChromium } from "../../scripts/chromium.mjs";

export const LAUNCH_OPTIONS = {
  executablePath: findChromium(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
};
