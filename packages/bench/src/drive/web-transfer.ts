import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { closeSync, createReadStream, openSync, writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import type { Browser } from "@playwright/test";
import type { Benchmark } from "../harness/benchmark.ts";
import { withChromium } from "../harness/chromium.ts";
import { figure, table } from "../harness/markdown.ts";
import { startFederation } from "../harness/servers.ts";
import { elapsed } from "../harness/timing.ts";
import { inWorkspace } from "../harness/workspace.ts";
import { enrolled, longestTask, press, watchLongTasks } from "./web-app.ts";

const MIB = 2 ** 20;

interface Cost {
  mibPerSecond: number;
  /** The most that all of the browser's processes together held, above what they held before the upload. */
  growthMib: number;
  longestTask: number;
}

interface Figures {
  mib: number;
  upload: Cost;
  download: Cost;
}

async function residentMib(browser: Browser): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", processInfo.map(({ id }) => id).join()]);
  return stdout.split(/\s+/).reduce((total, kib) => total + Number(kib), 0) / 1024;
}

/** Gives the file's SHA-256. */
function writeRandom(path: string, mib: number): string {
  const [file, hash, block] = [openSync(path, "w"), createHash("sha256"), randomBytes(MIB)];
  for (let i = 0; i < mib; i++) {
    block.writeUInt32BE(i);
    writeSync(file, block);
    hash.update(block);
  }
  closeSync(file);
  return hash.digest("hex");
}

async function hashOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of createReadStream(path)) hash.update(piece);
  return hash.digest("hex");
}

export const webTransfer: Benchmark<Figures> = {
  name: "web-transfer",
  slow: true,
  measure: (run) =>
    inWorkspace(run.program, (workspace) =>
      withChromium(run, async (browser) => {
        const mib = run.quick ? 256 : 2048;
        const path = workspace.path("large.bin");
        const sent = writeRandom(path, mib);
        const { authority } = await startFederation(workspace);
        const page = await enrolled(browser, authority.invite("ana@hospital.example", "doctor"));
        await page.goto(authority.url);
        await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
        await page.locator("input[type=file][multiple]").first().setInputFiles(path);
        await page.getByRole("tab", { name: "Text" }).click();
        await page.getByLabel("Policy text").fill("doctor@hospital.example");
        const [before, takeLongest] = [await residentMib(browser), await watchLongTasks(page)];

        const costOf = async (transfer: () => Promise<unknown>): Promise<Cost> => {
          let [peak, isOver] = [before, false];
          const sampling = (async () => {
            for (; !isOver; await setTimeout(200)) peak = Math.max(peak, await residentMib(browser));
          })();
          const milliseconds = await elapsed(transfer).finally(() => {
            isOver = true;
          });
          await sampling;
          return {
            mibPerSecond: mib / (milliseconds / 1000),
            growthMib: peak - before,
            longestTask: await takeLongest(),
          };
        };
        const upload = await costOf(async () => {
          await press(page, "Seal and upload");
          await page.getByText("Sealed and uploaded").waitFor();
        });
        let saved = "";
        const download = await costOf(async () => {
          const [started] = await Promise.all([page.waitForEvent("download"), press(page, "Download large.bin")]);
          saved = await started.path();
        });
        if ((await hashOf(saved)) !== sent) throw new Error("The file that came down is not the one that went up.");
        return { mib, upload, download };
      }),
    ),
  report: ({ mib, upload, download }) =>
    table([
      [`${figure(mib)} MiB`, "Rate", "Memory grew by", "Longest main-thread task"],
      ...Object.entries({ Upload: upload, Download: download }).map(([name, cost]) => [
        name,
        `${figure(cost.mibPerSecond)} MiB/s`,
        `${figure(cost.growthMib)} MiB`,
        longestTask(cost.longestTask),
      ]),
      ["Target", "", "under 400 MiB", "100 ms at most"],
    ]),
};
