import type { ReactNode } from "react";
import { Brand } from "../ui/Brand.tsx";

/** The frame of the screens that come before the app itself. */
export function Doorway({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="doorway">
      <title>{`${title} · Polyseal`}</title>
      <Brand />
      <div className="card">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
