import { type Bytes, hasCode, PolysealError, randomBytes, toHex, toPolysealError } from "@polyseal/primitives";
import { connectionError, idSchema, request, responseError, textOf, UPLOADS_PATH } from "@polyseal/protocol";
import type { DetailedError, HttpRequest, HttpResponse } from "tus-js-client";
import type { Journal } from "./journal.ts";
import { Patience, SILENCE } from "./patience.ts";
import { PieceAhead } from "./piece-ahead.ts";
import { PIECE_SIZE, type SealedBlob } from "./sealed-blob.ts";
import type { StorageAccess } from "./storage.ts";

/** How long an upload waits for a broken connection to come back, in milliseconds between tries. */
export const RETRY_DELAYS = [300, 1000, 2000, 4000, 8000];

/** The slowest line that is waited for, in bytes a millisecond. */
const SLOWEST = 20;

/** tus reads only `size` from a piece, and hands it to our own transport. */
interface Piece {
  size: number;
  bytes: Bytes;
}

/** Sends one tus request by `fetch`, signed in, and refuses any answer that is not a tus server's. */
async function send(
  storage: StorageAccess,
  url: string,
  init: RequestInit & { headers: Record<string, string> },
): Promise<HttpResponse> {
  if (!url.startsWith(storage.url + UPLOADS_PATH))
    throw new PolysealError("bad-response", "Storage sent the upload to another address.");
  return storage.withToken(async (token) => {
    // Nothing is heard while a piece goes up, so the wait grows with its size.
    const patience = new Patience(
      SILENCE + (init.body instanceof Uint8Array ? init.body.length / SLOWEST : 0),
      init.signal,
    );
    const authorised = { ...init.headers, authorization: `Bearer ${token}` };
    const exchange = request(url, { ...init, headers: authorised, signal: patience.signal }).then(
      async (answer) => [answer, await textOf(url, answer)] as const,
    );
    const [response, body] = await patience
      .waitFor(exchange)
      .catch((error: unknown) => Promise.reject(connectionError(url, error)));
    const { status, headers } = response;
    // An answer to HEAD has no body to say why. On a 404, tus starts a new upload.
    const isHead = init.method === "HEAD";
    if (isHead && status === 401) throw new PolysealError("sign-in-required", "Sign in again.");
    if (isHead && status === 429) throw new PolysealError("rate-limited", "Storage is getting too many requests.");
    if (!(response.ok && headers.has("Tus-Resumable")) && !(isHead && status === 404))
      throw responseError(url, status, body);
    return {
      getStatus: () => status,
      getHeader: (name) => headers.get(name) ?? undefined,
      getBody: () => body,
      getUnderlyingObject: () => response,
    };
  });
}

function createRequest(storage: StorageAccess, method: string, url: string, before: () => Promise<void>): HttpRequest {
  const headers: Record<string, string> = {};
  const controller = new AbortController();
  return {
    getMethod: () => method,
    getURL: () => url,
    setHeader: (name, value) => void Object.assign(headers, { [name]: value }),
    getHeader: (name) => headers[name],
    setProgressHandler: () => undefined,
    send: async (piece?: Piece | null) => {
      await before();
      return send(storage, url, { method, headers, body: piece?.bytes, signal: controller.signal });
    },
    abort: async () => controller.abort(),
    getUnderlyingObject: () => undefined,
  };
}

const causeOf = (error: Error | DetailedError): unknown => ("causingError" in error && error.causingError) || error;
const urlOf = (storage: StorageAccess, upload: string): string => `${storage.url}${UPLOADS_PATH}/${upload}`;

export interface TransferOptions {
  signal?: AbortSignal;
  /** Told how many bytes of the blob storage has. */
  onProgress?: (sent: number) => void;
}

/** Uploads a blob, from wherever the journal's upload had got to. Gives the upload's id. */
export async function sendBlob(
  storage: StorageAccess,
  blob: SealedBlob,
  journal: Journal,
  { signal, onProgress }: TransferOptions,
): Promise<string> {
  const { Upload } = await import("./tus-library.ts");
  const size = blob.layout.blobSize;
  const pieces = new PieceAhead(blob);
  const slice = async (start: number, end: number): Promise<{ value: Piece; done: boolean }> => ({
    value: { size: end - start, bytes: await pieces.slice(start, end) },
    done: end === size,
  });
  let cancel = (): void => undefined;

  const finished = new Promise<string>((resolve, reject) => {
    const noteUpload = async (): Promise<string> => {
      const id = idSchema.safeParse(upload.url?.split("/").at(-1)).data;
      if (!id) throw new PolysealError("bad-response", "Storage gave the upload no id.");
      if (id !== journal.state.upload) await journal.save({ upload: id });
      return id;
    };
    const beforeRequest = async (): Promise<void> => {
      signal?.throwIfAborted();
      if (upload.url) await noteUpload();
    };
    // tus wants a file, and only ever hands it to our reader.
    const upload = new Upload(new Blob(), {
      endpoint: storage.url + UPLOADS_PATH,
      uploadUrl: journal.state.upload && urlOf(storage, journal.state.upload),
      // If the answer to its creation is lost, the second try does not hold room twice.
      headers: { "Idempotency-Key": toHex(randomBytes(16)) },
      chunkSize: PIECE_SIZE,
      uploadDataDuringCreation: size <= PIECE_SIZE,
      storeFingerprintForResuming: false,
      fingerprint: async () => "",
      fileReader: { openFile: async () => ({ size, slice, close: () => undefined }) },
      httpStack: {
        getName: () => "fetch",
        createRequest: (method, url) => createRequest(storage, method, url, beforeRequest),
      },
      retryDelays: RETRY_DELAYS,
      onShouldRetry: (error) => hasCode(causeOf(error), "unreachable", "conflict"),
      onProgress: (sent) => onProgress?.(sent),
      onSuccess: () => noteUpload().then(resolve, reject),
      onError: (error) => reject(toPolysealError(causeOf(error))),
    });
    cancel = () => {
      void upload.abort();
      reject(new PolysealError("cancelled", "Cancelled."));
    };
    signal?.addEventListener("abort", cancel);
    upload.start();
  });
  return finished.finally(() => {
    signal?.removeEventListener("abort", cancel);
    return pieces.close();
  });
}

/** Frees an upload's room. If this fails, storage frees it after a week. */
export async function abandon(storage: StorageAccess, upload: string): Promise<void> {
  const init = { method: "DELETE", headers: { "Tus-Resumable": "1.0.0" }, signal: AbortSignal.timeout(5000) };
  await send(storage, urlOf(storage, upload), init).catch(() => undefined);
}
