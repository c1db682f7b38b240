// Driving the built web app, for the benchmarks that measure it.

import type { Browser, BrowserContextOptions, Page } from "@playwright/test";

export const press = (page: Page, name: string): Promise<void> =>
  page.getByRole("button", { name, exact: true }).click();

export async function enrolled(browser: Browser, invitation: string, options?: BrowserContextOptions): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(600_000);
  await page.goto(invitation);
  await press(page, "Accept invitation");
  await page.getByText("You have joined").waitFor();
  return page;
}

/** From now on notes each main-thread task over 50 ms, which is where the browser starts to tell. Gives the longest, or 0. */
export async function watchLongTasks(page: Page): Promise<() => Promise<number>> {
  const durations = await page.evaluateHandle(() => {
    const seen: number[] = [];
    new PerformanceObserver((list) => seen.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: "longtask",
    });
    return seen;
  });
  return () => durations.evaluate((seen) => Math.max(0, ...seen.splice(0)));
}

export const longestTask = (milliseconds: number): string =>
  milliseconds === 0 ? "under 50 ms" : `${Math.round(milliseconds)} ms`;
