/**
 * Undefined unless the text is a URL. Use this, never `URL.canParse`: once Node 20 has optimised a call of that, it
 * reads Latin-1 text as UTF-8, and passes text on which the constructor throws.
 */
export function urlOf(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}
