import { Square, SquareCheck } from "lucide-react";
import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

/** Parsing runs on the page's own thread, and some input takes far longer than its length suggests. */
const MAX_FORMATTED = 32 * 1024;

/** HTML in the file stays text. A picture is not fetched, since that would tell its host who is reading. */
const COMPONENTS: Components = {
  h1: "h2",
  h2: "h3",
  h3: "h4",
  h4: "h5",
  h5: "h6",
  img: ({ alt }) => <em>[Picture{alt && `: ${alt}`}]</em>,
  input: ({ checked }) =>
    checked ? <SquareCheck role="img" aria-label="Done" /> : <Square role="img" aria-label="To do" />,
  a: ({ href = "", children }) =>
    /^(https?:\/\/|mailto:)/i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer noopener">
        {children}
      </a>
    ) : (
      children
    ),
};

/** Nesting this deep is no document's, and would overflow the parser's stack or stall it. */
const isHostile = (text: string): boolean =>
  /(?:[>*_[!+-][ \t]{0,3}){400}/.test(text) || /^(?:[ \t]*(?:[>*+-]|\d+[.)])[ \t]){40}/m.test(text);

export function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > MAX_FORMATTED || isHostile(text)) return <pre>{text}</pre>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
