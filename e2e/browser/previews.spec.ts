import { button, choose, expect, link, names, review, test } from "../support/people.ts";

const RUN = "document.title = top.document.title = 'ran'";
const file = (name, mimeType, content) => ({ name, mimeType, buffer: Buffer.from(content) });
/** The least that a reader takes for a PDF with a password. */
const LOCKED_PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[]/Count 0>> endobj
3 0 obj <</Filter/Standard/V 1/R 2/P -4/O<${"11".repeat(32)}>/U<${"22".repeat(32)}>>> endobj
trailer <</Root 1 0 R/Encrypt 3 0 R/ID[<33><33>]>>`;

/** A photograph, a film, a sound and a PDF, made by the browser itself. */
async function media(page) {
  await page.setContent(
    `<h1>Discharge letter</h1><p>Łódź, 5 mg daily</p><h1 style="break-before: page">Second page</h1><a href="javascript:${RUN}">link</a>`,
  );
  const pdf = await page.pdf();
  const [photo, film] = await page.evaluate(async () => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 400 });
    const context = canvas.getContext("2d");
    const paint = (shift) => {
      for (let x = 0; x < 640; x += 40)
        Object.assign(context, { fillStyle: `hsl(${x / 2 + shift} 60% 55%)` }).fillRect(x, 0, 40, 400);
    };
    const bytesOf = async (blob) => [...new Uint8Array(await blob.arrayBuffer())];
    paint(0);
    const still = await new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
    const parts = [];
    recorder.ondataavailable = ({ data }) => data.size > 0 && parts.push(data);
    recorder.start(50);
    for (let frame = 0; parts.length < 4; frame++)
      await new Promise((resolve) => setTimeout(resolve, 40, paint(frame)));
    return [await bytesOf(still), await bytesOf(new Blob(parts))];
  });
  const sound = Buffer.concat([
    Buffer.from("UklGRmQfAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YUAfAAA=", "base64"),
    Buffer.alloc(8000, 128),
  ]);
  return [
    file("letter.pdf", "application/pdf", pdf),
    file("photo.png", "image/png", photo),
    file("film.webm", "video/webm", film),
    file("sound.wav", "audio/wav", sound),
  ];
}

test("pictures, PDF, text, Markdown, sound and film are previewed, and none runs script", async ({
  federation,
  person,
  visitor,
}) => {
  const page = await person("pia@hospital.example", [federation.hospital]);
  const outside = [];
  page.on("request", (request) => request.url().includes("tracker") && outside.push(request.url()));
  const html = `<script>${RUN}</script><img src=x onerror="${RUN}">`;
  const files = [
    ...(await media(await visitor())),
    file(
      "drawing.svg",
      "image/svg+xml",
      `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="90" onload="${RUN}"><script>${RUN}</script><circle cx="45" cy="45" r="40"/></svg>`,
    ),
    file("page.html", "text/html", html),
    file("false.png", "image/png", html),
    file("false.pdf", "application/pdf", html),
    file("payslip.pdf", "application/pdf", LOCKED_PDF),
    file(
      "notes.md",
      "",
      `# Plan\n\n- [x] *Recruit*\n- [ ] Analyse\n\n| Arm | n |\n| - | - |\n| A | 12 |\n\n${html}\n\n[bad](javascript:alert(1)) [good](https://example.org) ![pixel](/tracker.png)`,
    ),
    file(
      "deep.md",
      "",
      `${`${">".repeat(399)}1. `.repeat(80)}\n\n${"*a ".repeat(5000)}the bottom ${"a* ".repeat(5000)}`,
    ),
    file("notepad.txt", "text/plain", Buffer.from("\ufeffGrüße", "utf16le")),
    file("excel.csv", "application/vnd.ms-excel", Buffer.from("Gäste, 2026\r\nName;Ort\r\nJörg;Köln", "latin1")),
    file(
      "many.tsv",
      "",
      [...Array(40).fill("# A comment"), "n\tnote", ...Array.from({ length: 500 }, (_, i) => `${i}\t${html}`)].join(
        "\n",
      ),
    ),
    file("broken.csv", "text/csv", 'a,b\n"never closed,2'),
    file("README", "", "Start here."),
    file("program", "", Buffer.from([127, 69, 76, 70, 2, 1, 1, 0, 0, 0])),
    file("long.log", "", "é".repeat(2 ** 20)),
  ];
  await link(page, "My files").click();
  await choose(page, "Upload", files);
  await page.getByLabel("Only me").check();
  await button(page, "Seal and upload").click();
  await expect(names(page)).toHaveCount(files.length);
  await button(page, "Clear finished transfers").click();

  const thumbnail = page.getByRole("table").locator("img");
  await expect(thumbnail).toHaveJSProperty("naturalWidth", 64);
  expect(
    federation.tracesOf(Buffer.from((await thumbnail.getAttribute("src")).split(",")[1], "base64").subarray(-200)),
  ).toEqual([]);
  await review(page, "thumbnails");

  const preview = page.getByRole("region", { name: "Preview" });
  const open = async (name) => {
    await expect(page).not.toHaveTitle("ran");
    await link(page, "My files").first().click();
    await link(page, name).click();
  };
  await open("photo.png");
  await expect(preview.getByRole("img")).toHaveJSProperty("naturalWidth", 640);
  await review(page, "picture");
  await open("drawing.svg");
  await expect(preview.getByRole("img")).toHaveJSProperty("naturalWidth", 200);
  await expect(preview.getByRole("img")).toHaveAttribute("src", /^data:/);
  await open("page.html");
  await expect(preview).toHaveText(html);
  for (const name of ["false.png", "false.pdf"]) {
    await open(name);
    await expect(preview).toContainText("The browser cannot show this file");
  }

  await open("letter.pdf");
  await expect(preview).toContainText("Łódź, 5 mg daily");
  const isInked = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, 200).data.includes(0);
  expect(await preview.locator("canvas").evaluate(isInked)).toBe(true);
  await review(page, "pdf");
  await button(page, "Next page").click();
  await expect(preview).toContainText("Second page");
  await expect(button(page, "Next page")).toBeDisabled();
  await preview.getByRole("textbox").fill("1");
  await expect(preview).toContainText("Discharge letter");
  const widths = () => preview.locator("canvas").evaluate((canvas) => [canvas.clientWidth, canvas.width]);
  const fitted = await widths();
  await expect(button(page, "Zoom out")).toBeDisabled();
  for (const _ of ["150%", "200%"]) await button(page, "Zoom in").click();
  await expect(preview).toContainText(/200%.*Discharge letter/);
  expect((await widths()).map((width, i) => width / fitted[i])).toEqual([expect.closeTo(2, 1), expect.closeTo(2, 1)]);
  expect(await preview.locator("canvas").evaluate(isInked)).toBe(true);
  await review(page, "pdf-zoomed");

  await open("notes.md");
  await expect(preview.getByRole("cell", { name: "12" })).toBeVisible();
  await expect(preview).toContainText(html);
  await expect(preview.getByRole("link")).toHaveText(["good"]);
  await review(page, "markdown");
  await open("deep.md");
  await expect(preview).toContainText("the bottom");
  for (const [name, text] of [
    ["notepad.txt", "Grüße"],
    ["broken.csv", '"never closed,2'],
    ["README", "Start here."],
    ["payslip.pdf", "This PDF has a password of its own"],
    ["program", "The browser cannot show this file"],
    ["long.log", /^é+This is the first 256 KiB/],
  ]) {
    await open(name);
    await expect(preview).toContainText(text);
  }

  await open("excel.csv");
  await expect(preview.locator("pre")).toHaveText("Gäste, 2026");
  await expect(preview.getByRole("columnheader")).toHaveText(["Name", "Ort"]);
  await expect(preview.getByRole("cell")).toHaveText(["Jörg", "Köln"]);
  await open("many.tsv");
  await expect(preview.locator("tbody tr")).toHaveCount(200);
  await expect(preview.getByText("40 lines above the table")).toBeVisible();
  await expect(preview.getByRole("columnheader", { name: "note" })).toBeInViewport();
  await expect(preview.locator("td").last()).toHaveText(html);
  await expect(preview).toContainText("These are the first 200 rows");
  await review(page, "sheet");

  await open("sound.wav");
  await expect(preview.locator("audio")).toHaveJSProperty("duration", 1);
  await open("film.webm");
  await expect(preview.locator("video")).toHaveJSProperty("videoWidth", 640);
  await review(page, "film");
  expect([await page.title(), outside]).toEqual(["film.webm · Polyseal", []]);
});
