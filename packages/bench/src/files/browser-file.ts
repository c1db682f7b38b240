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
    return { mib, rates: await measureInPage(run, "browser-file", { mib, rounds: 3 }) };
  },
  report: ({ mib, rates: { polyseal, age, webCrypto } }) => {
    const line = (work: string, rate: Sample, against: Sample): string[] => [
      work,
      `${withSpread(rate, 0)} MiB/s`,
      `${withSpread(against, 0)} MiB/s`,
      `${figure(rate.median / against.median, 1)} times`,
    ];
    return table([
      [`${figure(mib)} MiB`, "Rate", "age-encryption", "Faster by"],
      line("The SDK seals", polyseal.seal, age.seal),
      line("The SDK opens", polyseal.open, age.open),
      ...Object.entries(webCrypto).map(([kib, rate]) =>
        line(`WebCrypto alone, ${figure(Number(kib))} KiB a call`, rate, age.seal),
      ),
    ]);
  },
};
