import { DirectoryNames, safeFileName } from "@polyseal/client";
import { displayText, utf8 } from "@polyseal/primitives";
import { insist, mustSucceed, textTarget } from "../target.ts";

function checkComponent(name: string): void {
  insist(name !== "" && utf8(name).length <= 255, "a name has 1 to 255 bytes");
  insist(!/[/\\:*?"<>|]/.test(name) && displayText(name) === name, "a name has no separator or control character");
  insist(!/[. ]$/.test(name), "a name does not end in a dot or a space");
  insist(!/^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)/i.test(name), "a name is not a device");
}

function run(text: string): void {
  checkComponent(safeFileName(text));
  const directory = new DirectoryNames();
  const names = [text, text, text.toUpperCase(), text.toLowerCase()].map((name) => directory.take(name));
  names.forEach(checkComponent);
  // Windows compares names in upper case, and macOS in one normal form.
  for (const fold of [(name: string) => name.toUpperCase(), (name: string) => name.toLowerCase().normalize("NFD")]) {
    insist(new Set(names.map(fold)).size === names.length, "no two names in a directory are alike");
  }
}

export const fileNameTarget = textTarget({
  name: "file-name",
  seeds: ["notes.txt", "../../etc/passwd", "CON .tar.gz", "..", "Łódź (2).pdf", "οδοσ", `${"é".repeat(119)}.jpeg`],
  extremes: () => ["a", ".", "😀"].map((unit) => unit.repeat(32_768)),
  run: (text) => mustSucceed("any name can be made safe", () => run(text)),
});
