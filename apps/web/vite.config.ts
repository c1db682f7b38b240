import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

const demoEntry: Plugin = {
  name: "demo-entry",
  transformIndexHtml: { order: "pre", handler: (html) => html.replace("/src/main.tsx", "/src/demo/main.tsx") },
};

// Two builds, so that the one a real authority serves holds none of the demo.
export default defineConfig(({ mode }) => ({
  plugins: mode === "demo" ? [react(), demoEntry] : [react()],
  worker: { format: "es" },
  build: {
    outDir: mode === "demo" ? "dist/demo" : "dist/app",
    // The CSP allows no data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1200,
  },
}));
