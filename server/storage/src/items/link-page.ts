import { createHash } from "node:crypto";
import type { Descriptors } from "@polyseal/protocol";

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { margin: 0; min-height: 100vh; display: grid; place-items: center; background: light-dark(#f5f6f8, #14161b); }
main { box-sizing: border-box; width: min(28rem, 100% - 2rem); padding: 2rem; border-radius: 14px;
  background: light-dark(#fff, #1c1f26); border: 1px solid light-dark(#e1e4ea, #2f343f); }
h1 { margin: 0; font-size: 1.35rem; }
p { color: light-dark(#565e6d, #a3abb9); }
ul { display: grid; gap: .5rem; padding: 0; list-style: none; }
a { display: block; padding: .75rem 1rem; border-radius: 8px; font-weight: 600; text-decoration: none; overflow-wrap: anywhere;
  color: light-dark(#0b6b62, #5fd4c4); border: 1px solid light-dark(#c8cdd6, #434a58); }
a:hover { background: light-dark(#e4f4f1, #16332f); }
`;

/** Storage supplies no code: the page may use its own style, and nothing else. */
export const LINK_PAGE_CSP = `default-src 'none'; style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'; frame-ancestors 'none'`;

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/** Sends a file link on to the reader's own organisation. It is the same whether or not the file exists. */
export function linkPage(id: string, descriptors: Descriptors): string {
  const choices = [...descriptors.values()].map(
    ({ name, url }) => `<li><a href="${escapeHtml(`${url}/file/${id}`)}">${escapeHtml(name)}</a></li>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>A sealed file · Polyseal</title>
<style>${STYLE}</style>
<main>
<h1>Someone shared a sealed file</h1>
<p>Choose your organisation to open it. If you belong to several, choose the one where you first used Polyseal.</p>
<ul>${choices.join("")}</ul>
${choices.length === 0 ? "<p>No organisation can be reached just now. Try again in a minute.</p>" : ""}
</main>
</html>
`;
}
