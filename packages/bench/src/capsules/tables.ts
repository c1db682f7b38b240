import { present } from "@polyseal/primitives";
import { FixedBase, G2, GT, loadCurve, scalar } from "@polyseal/wasm";
import type { Benchmark } from "../harness/benchmark.ts";
import { figure, table } from "../harness/markdown.ts";
import { type Costs, costsOf } from "../harness/pairings.ts";
import { withSpread } from "../harness/timing.ts";

const { random } = scalar;

type TableCosts = Costs<"never" | "sized"> & { rows: number };

/** C1, C2 and C3 of a one-off seal over two authorities, from bases that have no tables yet. */
function oneOff(keys: { E: GT; Y: G2 }[], rows: number, maxEntries?: number): void {
  const [gT, g2] = [new FixedBase(GT, GT.generator, maxEntries), new FixedBase(G2, G2.generator, maxEntries)];
  gT.expect(rows);
  g2.expect(2 * rows);
  const authorities = keys.map((key, i) => {
    const [E, Y] = [new FixedBase(GT, key.E, maxEntries), new FixedBase(G2, key.Y, maxEntries)];
    for (const base of [E, Y]) base.expect(Math.floor((rows + 1 - i) / 2));
    return { E, Y };
  });
  for (let x = 0; x < rows; x++) {
    const { E, Y } = present(authorities[x % 2]);
    FixedBase.product([gT, random()], [E, random()]);
    g2.power(random());
    FixedBase.product([Y, random()], [g2, random()]);
  }
  gT.power(random());
}

/** Shows that a one-off seal never loses by the tables that it chooses to build. */
export const tables: Benchmark<TableCosts[]> = {
  name: "tables",
  slow: true,
  async measure({ quick }) {
    await loadCurve();
    const keys = [0, 1].map(() => ({ E: GT.power(GT.generator, random()), Y: G2.power(G2.generator, random()) }));
    const costs: TableCosts[] = [];
    for (const rows of [1, 4, 12, 24, 48, 100]) {
      const steps = { never: () => oneOff(keys, rows, 0), sized: () => oneOff(keys, rows) };
      costs.push({ rows, ...(await costsOf(quick ? 3 : rows < 48 ? 15 : 5, steps)) });
    }
    return costs;
  },
  report: (costs) =>
    table([
      ["Rows", "Without tables", "Building tables where they pay", "Ratio"],
      ...costs.map(({ rows, pairings: { never, sized } }) => [
        rows,
        `${withSpread(never)} P`,
        `${withSpread(sized)} P`,
        figure(sized.median / never.median, 2),
      ]),
    ]),
};
