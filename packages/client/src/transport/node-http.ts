// Node's `fetch` compiles its HTTP parser at first use, which costs more than all of a small seal's cryptography. It also copies
// each body twice.

import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { type Bytes, recycle, utf8 } from "@polyseal/primitives";
import { connectionError, proxySettingsIn, type Sending, type Transport, useTransports } from "@polyseal/protocol";

async function partsOf(body: NonNullable<Sending["body"]>): Promise<readonly Bytes[]> {
  if (typeof body === "string") return [utf8(body)];
  return "size" in body ? [new Uint8Array(await body.arrayBuffer())] : body;
}

async function start(url: string, { method, body, signal, ...sending }: Sending): Promise<IncomingMessage> {
  const { request } = await (url.startsWith("https:") ? import("node:https") : import("node:http"));
  const parts = await partsOf(body ?? []);
  const length = parts.reduce((total, part) => total + part.length, 0);
  const headers = {
    ...sending.headers,
    ...(body && { "content-length": length }),
    ...(!sending.headers.range && { "accept-encoding": "gzip" }),
    // Some firewalls want an agent's name.
    "user-agent": "node",
  };
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method, headers }).on("error", reject);
    let answer: IncomingMessage | undefined;
    // Given the signal, Node may fail a socket that it has already handed back, and that error would end the process.
    const abort = (): void => void (answer ?? outgoing).destroy();
    const forget = (): void => signal.removeEventListener("abort", abort);
    signal.addEventListener("abort", abort);
    outgoing.on("error", forget).on("response", (response) => {
      answer = response.on("close", () => {
        forget();
        // A proxy may refuse a body and stop reading it, and the rest would keep this process alive.
        if (!outgoing.writableFinished) outgoing.destroy();
      });
      resolve(response);
    });
    for (const part of parts) outgoing.write(part, (error) => error || recycle(part));
    outgoing.end();
  });
}

/** A failure of either stream reaches whoever reads the result. */
const contentOf = (response: IncomingMessage): Readable =>
  response.headers["content-encoding"] === "gzip" ? pipeline(response, createGunzip(), () => undefined) : response;

export const byNodeHttp: Transport = async (url, sending) => {
  const fail = (cause: unknown): never => {
    throw connectionError(url, { cause }, sending.signal);
  };
  const response = await start(url, sending).catch(fail);
  async function* pieces(): AsyncGenerator<Bytes> {
    try {
      yield* contentOf(response);
      // Node ends an answer that had arrived unread when it was destroyed as if it were whole.
      sending.signal.throwIfAborted();
    } catch (error) {
      fail(error);
    }
  }
  return {
    status: response.statusCode ?? 0,
    header: (name) => response.headers[name.toLowerCase()]?.toString(),
    text: () => text(pieces()),
    pieces,
    discard: async () => void response.destroy(),
  };
};

let isProxied = false;

/**
 * Fetches descriptors with `node:http`, so that a short program which only seals or opens never loads `fetch`. With `forAll` every
 * request goes that way, which makes large transfers faster. After `useProxy` has found a proxy, this does nothing.
 */
export function useNodeHttp({ forAll = false }: { forAll?: boolean } = {}): void {
  if (!isProxied) useTransports({ descriptors: byNodeHttp, ...(forAll && { others: byNodeHttp }) });
}

/**
 * Follows `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` from now on, in every `fetch` of this process. Loopback is reached
 * directly, unless `NO_PROXY` lists `<-loopback>`. If no proxy is set, it does nothing and loads nothing.
 */
export async function useProxy(): Promise<void> {
  const settings = proxySettingsIn(process.env);
  if (!settings) return;
  const { routeFetch } = await import("./proxy-dispatcher.ts");
  routeFetch(settings);
  isProxied = true;
  useTransports();
}
