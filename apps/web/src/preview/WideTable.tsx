import type { ReactNode } from "react";

/** A document's table. It scrolls sideways where its words would otherwise have to break. */
export function WideTable({ children }: { children?: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so needs the keyboard's focus
    <div className="wide-table" tabIndex={0}>
      <table>{children}</table>
    </div>
  );
}
