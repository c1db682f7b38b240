import type { ReactNode } from "react";

export function Brand(): ReactNode {
  return (
    <div className="brand">
      <img src="/icon.svg" alt="" width={28} height={28} /> Polyseal
    </div>
  );
}
