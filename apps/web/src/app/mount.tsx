import { present } from "@polyseal/client";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { keepAppForOffline } from "../offline/register.ts";

export function mount(page: ReactNode): void {
  keepAppForOffline();
  createRoot(present(document.getElementById("root"))).render(
    <StrictMode>
      <BrowserRouter>{page}</BrowserRouter>
    </StrictMode>,
  );
}
