import { recycle } from "@polyseal/client/browser";
import type { FromSaver, Offer, ToSaver } from "./messages.ts";

/** Pieces asked for ahead, so that opening the next one overlaps with saving the last. */
const AHEAD = 4;
/**
 * Older pieces are freed, since Chromium would let hundreds of them wait for a collection. The Fetch standard has a browser copy
 * each piece as it reads it, and Chromium, which does not, is done with one before it reads the next.
 */
const KEPT = 3;

/** RFC 8187. A lone surrogate, which `encodeURIComponent` refuses, never gets past `safeFileName`. */
const encodeName = (name: string): string =>
  encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

/** A download whose content comes over the port. A failure errors it: closed, a short file would be saved as whole. */
export function downloadOf({ name, size }: Offer, port: MessagePort): Response {
  const ask = (message: FromSaver): void => port.postMessage(message);
  // The stream's own queue would not do: it does not say when each piece is taken, so the lead would shrink to one.
  const arrived: Exclude<ToSaver, "failed">[] = [];
  const given: Uint8Array[] = [];
  let wake = (): void => undefined;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      port.onmessage = ({ data }: MessageEvent<ToSaver>) => {
        if (data === "failed") return controller.error(new Error("The download failed."));
        arrived.push(data);
        wake();
      };
      for (let piece = 1; piece < AHEAD; piece++) ask("more");
    },
    async pull(controller) {
      ask("more");
      if (arrived.length === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      const next = arrived.shift();
      if (next === "end") return controller.close();
      if (!next) return;
      controller.enqueue(next);
      given.push(next);
      for (const saved of given.splice(0, given.length - KEPT)) recycle(saved);
    },
    cancel() {
      port.onmessage = null;
      ask("cancel");
    },
  });
  return new Response(body, {
    headers: {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": `attachment; filename*=UTF-8''${encodeName(name)}`,
      ...(size !== undefined && { "Content-Length": String(size) }),
      "Content-Security-Policy": "default-src 'none'; sandbox allow-downloads",
      "X-Content-Type-Options": "nosniff",
    },
  });
}
