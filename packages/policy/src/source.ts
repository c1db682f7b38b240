import { type ErrorCode, PolysealError } from "@polyseal/primitives";

/** A stretch of policy text, in UTF-16 units from its start. */
export interface Span {
  start: number;
  end: number;
}

/** An error at a place in the text. Its details hold `start`, `end`, `line` and `column`, the last two from 1. */
export function errorAt(text: string, span: Span, message: string, code: ErrorCode = "bad-policy"): PolysealError {
  const lines = text.slice(0, span.start).split(/\r\n|\r|\n/);
  const [line, column] = [lines.length, [...(lines.at(-1) ?? "")].length + 1];
  const where = line > 1 ? `Line ${line}, column ${column}` : `Column ${column}`;
  return new PolysealError(code, `${where}: ${message}`, { start: span.start, end: span.end, line, column });
}

/** Runs a check that knows nothing of the text, and points its complaint at the span. */
export function at<T>(text: string, span: Span, check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof PolysealError)) throw error;
    throw errorAt(text, span, error.message, error.code === "bad-input" ? "bad-policy" : error.code);
  }
}
