export interface Line {
  label: string;
  points: (readonly [rows: number, ms: number])[];
}

const [WIDTH, HEIGHT] = [430, 380];
const BOX = { left: 70, right: WIDTH - 20, top: 40, bottom: HEIGHT - 85 };
const ROW_TICKS = [1, 4, 16, 64, 256, 1024];
const TIME_TICKS = { "1 ms": 1, "10 ms": 10, "100 ms": 100, "1 s": 1000, "10 s": 10_000 };
/** Told apart by dash as well as by colour. */
const STROKES = [
  'stroke="#0072b2"',
  'stroke="#d55e00" stroke-dasharray="8 5"',
  'stroke="#009e73" stroke-dasharray="2 4"',
];

const xOf = (rows: number): number => Math.round(BOX.left + ((BOX.right - BOX.left) * Math.log2(rows)) / 10);
const yOf = (ms: number): number => Math.round(BOX.bottom - ((BOX.bottom - BOX.top) * Math.log10(ms)) / 4);

const text = (x: number, y: number, anchor: string, words: string, more = ""): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}"${more}>${words}</text>`;
const rule = (path: string): string => `<path d="${path}" stroke="#d8dce1" />`;
const trace = (path: string, i: number): string => `<path d="${path}" fill="none" stroke-width="2.5" ${STROKES[i]} />`;

function panel(title: string, lines: Line[]): string[] {
  const middle = (BOX.left + BOX.right) / 2;
  return [
    text(middle, 24, "middle", title, ' font-weight="bold"'),
    ...ROW_TICKS.flatMap((rows) => [
      rule(`M${xOf(rows)} ${BOX.top}V${BOX.bottom}`),
      text(xOf(rows), BOX.bottom + 20, "middle", rows.toLocaleString("en-US")),
    ]),
    ...Object.entries(TIME_TICKS).flatMap(([label, ms]) => [
      rule(`M${BOX.left} ${yOf(ms)}H${BOX.right}`),
      text(BOX.left - 8, yOf(ms) + 5, "end", label),
    ]),
    text(middle, BOX.bottom + 42, "middle", "Rows"),
    ...lines.map(({ points }, i) => trace(`M${points.map(([rows, ms]) => `${xOf(rows)} ${yOf(ms)}`).join("L")}`, i)),
  ];
}

/** Panels side by side, on the same logarithmic axes and with one legend. */
export function plot(title: string, panels: Record<string, Line[]>): string {
  const all = Object.entries(panels);
  const width = WIDTH * all.length;
  const legend = (all[0]?.[1] ?? []).flatMap(({ label }, i) => {
    const x = width / 2 - 170 + 120 * i;
    return [trace(`M${x} ${HEIGHT - 20}h36`, i), text(x + 44, HEIGHT - 15, "start", label)];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${HEIGHT}" font-family="sans-serif" font-size="14">`,
    `<title>${title}</title>`,
    `<rect width="${width}" height="${HEIGHT}" fill="#fff" />`,
    ...all.flatMap(([name, lines], i) => [`<g transform="translate(${WIDTH * i})">`, ...panel(name, lines), "</g>"]),
    ...legend,
    "</svg>\n",
  ].join("\n");
}
