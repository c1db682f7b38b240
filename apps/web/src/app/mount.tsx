import { present } from "@polyseal/client";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";

export function mount(page: ReactNode): void {
  createRoot(present(document.getElementById("root"))).render(
    <StrictMode>
      <BrowserRouter>{page}</BrowserRouter>
    </StrictMode>,
  );
}
