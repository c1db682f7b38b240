import MarkdownIt, { type Token } from "markdown-it";
import { createElement, type ReactNode, useMemo } from "react";
import { WideTable } from "./WideTable.tsx";

/** It takes time in line with the text's length, whatever the text. HTML in the file stays text. */
const parser = new MarkdownIt({ html: false });

// No document needs more, and drawing more would hold up the page.
const MAX_ELEMENTS = 20_000;
const MAX_DEPTH = 64;

/** The file's name is the page's own first heading. */
const TAGS: Record<string, string> = { h1: "h2", h2: "h3", h3: "h4", h4: "h5", h5: "h6" };

function leafOf({ type, content }: Token): ReactNode {
  if (type === "fence" || type === "code_block") return <pre>{content}</pre>;
  if (type === "code_inline") return <code>{content}</code>;
  // A picture is not fetched, since that would tell its host who is reading.
  if (type === "image") return <em>[Picture{content && `: ${content}`}]</em>;
  if (type === "hardbreak") return <br />;
  if (type === "hr") return <hr />;
  return type === "softbreak" ? "\n" : content;
}

function elementOf(token: Token, children: ReactNode[]): ReactNode {
  const { tag, hidden } = token;
  const href = String(token.attrGet("href") ?? "");
  if (tag === "a" && /^(https?:\/\/|mailto:)/i.test(href))
    return createElement("a", { href, title: href, target: "_blank", rel: "noreferrer noopener" }, ...children);
  if (tag === "table") return createElement(WideTable, null, ...children);
  const props = tag === "ol" ? { start: Number(token.attrGet("start") ?? 1) } : null;
  return createElement(tag === "a" || hidden ? "span" : (TAGS[tag] ?? tag), props, ...children);
}

/** Undefined if the text is too intricate to be formatted. */
function format(text: string): ReactNode | undefined {
  const tokens = parser
    .parse(text, {})
    .flatMap((token) => (token.type === "inline" ? (token.children ?? []) : [token]));
  if (tokens.length > MAX_ELEMENTS) return undefined;
  const top: ReactNode[] = [];
  const open: { token: Token; children: ReactNode[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1 && open.push({ token, children: [] }) > MAX_DEPTH) return undefined;
    const closed = token.nesting === -1 ? open.pop() : undefined;
    if (token.nesting !== 1)
      (open.at(-1)?.children ?? top).push(closed ? elementOf(closed.token, closed.children) : leafOf(token));
  }
  return createElement("div", { className: "markdown" }, ...top);
}

export function Markdown({ text }: { text: string }): ReactNode {
  return useMemo(() => format(text), [text]) ?? <pre>{text}</pre>;
}
