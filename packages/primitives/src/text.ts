/** Characters that move a terminal's cursor, break the line or reorder what follows, and halves of surrogate pairs. */
const DISRUPTIVE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Someone else's text, made safe to show on one line of a page or a terminal. */
export function displayText(text: string): string {
  return text.replace(DISRUPTIVE, (character) => `<${codePointOf(character)}>`);
}

/** For messages: in quotes, safe to show, and cut if it is long. */
export function quote(text: string): string {
  return `"${displayText(text.length > 80 ? `${text.slice(0, 80)}…` : text)}"`;
}

/** "a", "a and b", "a, b and c". */
export function listInWords(items: readonly string[], word: "and" | "or" = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${word} ${items.at(-1)}`;
}

export function formatSize(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const value = bytes / 1024 ** power;
  return `${value < 10 ? Math.round(value * 10) / 10 : Math.round(value)} ${units[power]}`;
}

/** An order that is the same in every locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
