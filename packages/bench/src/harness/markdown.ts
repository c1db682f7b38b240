export type Cell = string | number;

/** With thousands separated. */
export function figure(value: number, decimals = 0): string {
  return value.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/** The first row is the heading. Padded as the formatter would pad it, so that it reads in a terminal too. */
export function table(rows: readonly (readonly Cell[])[]): string {
  const [heading = [], ...body] = rows.map((row) =>
    row.map((cell) => (typeof cell === "number" ? figure(cell) : cell)),
  );
  const widths = heading.map((title, i) => Math.max(3, title.length, ...body.map((row) => row[i]?.length ?? 0)));
  return [heading, widths.map((width) => "-".repeat(width)), ...body]
    .map((row) => `| ${widths.map((width, i) => (row[i] ?? "").padEnd(width)).join(" | ")} |`)
    .join("\n");
}

/** Replaces what stands between each pair of markers for which there is a section. Gives the names that it placed. */
export function fillSections(page: string, sections: Record<string, string>): { page: string; placed: string[] } {
  const placed: string[] = [];
  const filled = page.replace(/<!-- bench:([\w-]+) -->[\s\S]*?<!-- \/bench -->/g, (old, name: string) => {
    if (!Object.hasOwn(sections, name)) return old;
    placed.push(name);
    return `<!-- bench:${name} -->\n\n${sections[name]}\n\n<!-- /bench -->`;
  });
  return { page: filled, placed };
}
