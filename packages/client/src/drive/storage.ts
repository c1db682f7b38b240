import { piecesOf, type Source } from "@polyseal/envelope";
import { type Bytes, hasCode, PolysealError, toHex } from "@polyseal/primitives";
import {
  BLOB_PATH,
  call,
  connectionError,
  fillPath,
  layoutOf,
  type Route,
  request,
  responseError,
  type Seal,
  storageRoutes,
  textOf,
} from "@polyseal/protocol";
import type { Device } from "../device.ts";
import { type Problems, sync } from "../trust/sync.ts";
import { Patience, SILENCE } from "./patience.ts";

/** In seconds. Storage counts requests over ten, so these outlast several of its periods. */
const RATE_LIMIT_WAITS = [0.5, 1, 2, 3, 4, 5, 5, 5, 5];

/** Waits and tries again while storage says that there are too many requests. It has then done nothing. */
export async function withinRateLimit<T>(work: () => Promise<T>): Promise<T> {
  for (const seconds of RATE_LIMIT_WAITS) {
    try {
      return await work();
    } catch (error) {
      if (!hasCode(error, "rate-limited")) throw error;
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    }
  }
  return work();
}

/** A way in to storage: an account's, or a file request's. */
export interface StorageAccess {
  url: string;
  withToken<T>(work: (token: string) => Promise<T>): Promise<T>;
}

/** The home authority's storage, as this device's account. It signs in, and in again, by itself. */
export class StorageConnection implements StorageAccess {
  readonly url: string;
  /** The outcome of the last sync. */
  problems: Problems;
  readonly #device: Device;

  private constructor(device: Device, url: string, problems: Problems) {
    this.#device = device;
    this.url = url;
    this.problems = problems;
  }

  /** Syncs first, so that storage sees today's attributes. Fails with `not-enrolled` or `no-storage`. */
  static async open(device: Device): Promise<StorageConnection> {
    const { home } = (await device.keyring()).account;
    const problems = await sync(device);
    const url = (await device.keyring()).homeDescriptor?.storage;
    if (!url) throw new PolysealError("no-storage", `${home} has named no storage server. Its admin can set one.`);
    return new StorageConnection(device, url, problems);
  }

  withToken<T>(work: (token: string) => Promise<T>): Promise<T> {
    return withinRateLimit(() => this.#signedIn(work));
  }

  async #signedIn<T>(work: (token: string) => Promise<T>): Promise<T> {
    try {
      return await work(await this.#token());
    } catch (error) {
      if (!hasCode(error, "sign-in-required", "credential-refused")) throw error;
      this.#device.sessions.delete(this.url);
      this.problems = await sync(this.#device);
      return work(await this.#token());
    }
  }

  call<I, O>(route: Route<I, O>, input: I): Promise<O> {
    return this.withToken((token) => call(this.url, route, input, { token }));
  }

  blob(id: string, version: number, seal: Seal, signal?: AbortSignal): Source {
    const url = `${this.url}${fillPath(BLOB_PATH, { id, version }).path}?hashes=${toHex(seal.hashes)}`;
    const size = layoutOf(seal.length).blobSize;
    return { size, read: (start, end) => this.#readRange(url, start, end, end - start === size, signal) };
  }

  async *#readRange(
    url: string,
    start: number,
    end: number,
    isWhole: boolean,
    signal?: AbortSignal,
  ): AsyncGenerator<Bytes> {
    const patience = new Patience(SILENCE, signal);
    const body = await this.withToken(async (token) => {
      const headers = { authorization: `Bearer ${token}`, range: `bytes=${start}-${end - 1}` };
      const response = await patience
        .waitFor(request(url, { headers, signal: patience.signal }))
        .catch((error: unknown) => Promise.reject(connectionError(url, error)));
      const isBlob = response.headers.get("content-type") === "application/octet-stream";
      if (isBlob && response.body && (response.status === 206 || (response.status === 200 && isWhole)))
        return response.body;
      // A proxy that ignores ranges sends the whole blob, which is no error message.
      if (isBlob) await response.body?.cancel();
      throw responseError(url, response.status, isBlob ? "" : await textOf(url, response));
    });
    let left = end - start;
    try {
      for await (const piece of patience.each(piecesOf(body))) {
        left -= piece.length;
        if (left < 0)
          throw new PolysealError("bad-length", "The file is damaged: storage sent more than the sender signed.");
        yield piece;
      }
    } catch (error) {
      throw connectionError(url, error);
    }
    if (left > 0)
      throw new PolysealError("bad-length", "The file is damaged: storage sent less than the sender signed.");
  }

  async #token(): Promise<string> {
    const device = this.#device;
    const keyring = await device.keyring();
    const { home } = keyring.account;
    if (!keyring.tokens.has(home)) {
      throw (
        this.problems.get(home) ??
        new PolysealError("credential-refused", `This device has no credential from ${home}.`)
      );
    }
    const credentials = keyring.data.pins.flatMap(({ membership }) =>
      membership?.credential ? [membership.credential] : [],
    );
    return device.session(this.url, JSON.stringify([...keyring.tokens]), async () =>
      call(this.url, storageRoutes.signIn, { proof: await device.proofFor(this.url), home, credentials }),
    );
  }
}
