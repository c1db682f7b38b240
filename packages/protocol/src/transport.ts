// How a request travels. That is by `fetch`, unless a program has set a lighter way.

import { type Bytes, concat, piecesOf } from "@polyseal/primitives";
import { connectionError } from "./http-errors.ts";

/** `fetch` that follows no redirect and sends no cookie. Fails with `unreachable` or `cancelled`. */
export async function request(url: string, init: RequestInit): Promise<Response> {
  // No answer to another method is ever cached. With `no-store`, Chromium would also ask for a CORS preflight before each request.
  const cache = ["GET", "HEAD"].includes(init.method ?? "GET") ? "no-store" : "default";
  try {
    return await fetch(url, { redirect: "manual", credentials: "omit", cache, ...init });
  } catch (error) {
    throw connectionError(url, error, init.signal);
  }
}

export async function textOf(url: string, response: Response, signal?: AbortSignal): Promise<string> {
  return response.text().catch((error: unknown) => Promise.reject(connectionError(url, error, signal)));
}

export interface Sending {
  method: string;
  headers: Record<string, string>;
  /** The parts are given away, and may be freed once they are sent. */
  body?: string | readonly Bytes[] | Blob | null;
  signal: AbortSignal;
}

/** An answer whose body is yet to come. Read that in one of the two ways, or discard it. */
export interface Answer {
  status: number;
  header(name: string): string | undefined;
  text(): Promise<string>;
  pieces(): AsyncGenerator<Bytes>;
  discard(): Promise<void>;
}

/** It follows no redirect. It fails as `request` does, and so does the reading of its answer. */
export type Transport = (url: string, sending: Sending) => Promise<Answer>;

export const byFetch: Transport = async (url, { body, ...sending }) => {
  const whole = !body || typeof body === "string" || body instanceof Blob ? body : concat(body);
  const response = await request(url, { ...sending, body: whole });
  return {
    status: response.status,
    header: (name) => response.headers.get(name) ?? undefined,
    text: () => textOf(url, response, sending.signal),
    async *pieces() {
      try {
        if (response.body) yield* piecesOf(response.body);
      } catch (error) {
        throw connectionError(url, error, sending.signal);
      }
    },
    discard: async () => response.body?.cancel(),
  };
};

/** A request that the server may hold open sends text, and its answer is read as it comes. */
export type WaitingTransport = (
  url: string,
  sending: Sending & { body: string | null },
) => Promise<Pick<Answer, "status" | "pieces">>;

const transports = { descriptors: byFetch, others: byFetch, waiting: byFetch as WaitingTransport };

/** What is left out goes by `fetch`, and requests that wait go as the others do. */
export function useTransports(chosen: Partial<typeof transports> = {}): void {
  const { descriptors = byFetch, others = byFetch, waiting = others } = chosen;
  Object.assign(transports, { descriptors, others, waiting });
}

export const send: Transport = (url, sending) => transports.others(url, sending);
export const sendForDescriptor: Transport = (url, sending) => transports.descriptors(url, sending);
export const sendAndWait: WaitingTransport = (url, sending) => transports.waiting(url, sending);
