import type { Benchmark } from "../harness/benchmark.ts";
import { measureInPage } from "../harness/chromium.ts";
import { figure, table } from "../harness/markdown.ts";
import { type Sample, withSpread } from "../harness/timing.ts";
import type { Rates } from "./browser-file.page.ts";

/** The SDK and age-encryption, in the same page. */
export const browserFile: Benchmark<{ mib: number; rates: Rates }> = {
  name: "browser-file",
  slow: true,
  async measure(run) {
    const mib = run.quick ? 32 : 256;
    return { mib, rates: await measureInPage(run, "browser-file", { mib, rounds: run.quick ? 3 : 7 }) };
  },
  report: ({ mib, rates }) => {
    const line = (work: string, rate: Sample, against: Sample): string[] => [
      work,
      `${withSpread(rate, 0)} MiB/s`,
      `${withSpread(against, 0)} MiB/s`,
      `${figure(rate.median / against.median, 1)} times`,
    ];
    return table([
      [`${figure(mib)} MiB`, "Rate", "age-encryption", "Faster by"],
      line("The SDK seals", rates.seal, rates.ageSeal),
      line("The SDK opens", rates.open, rates.ageOpen),
      line("WebCrypto alone, 512 KiB a call", rates.bareHalf, rates.ageSeal),
      line("WebCrypto alone, 1 MiB a call", rates.bare, rates.ageSeal),
      line("The same on two threads", rates.bareOnTwo, rates.ageSeal),
    ]);
  },
};
