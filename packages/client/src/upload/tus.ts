// This is the client's side of tus 1.0, with the extensions `creation`, `creation-with-upload` and `termination`.

import { PolysealError, present, randomBytes, toHex } from "@polyseal/primitives";
import {
  type Answer,
  connectionError,
  idSchema,
  responseError,
  send,
  UPLOAD_SPACE_KEY,
  UPLOADS_PATH,
} from "@polyseal/protocol";
import { IDLE_LIMIT, IdleTimeout } from "../transport/idle-timeout.ts";
import type { StorageAccess } from "../transport/storage-access.ts";
import type { Journal } from "./journal.ts";
import { type Piece, PieceAhead } from "./piece-ahead.ts";
import { type LinkMeasure, pieceSizeFor } from "./piece-size.ts";
import { PIECE_SIZE, type SealedBlob } from "./sealed-blob.ts";

/** This is the speed of the slowest connection that is waited for, in bytes a millisecond. */
const SLOWEST = 20;
const ABANDON_TIMEOUT = 5000;

interface TusRequest {
  method: "POST" | "HEAD" | "PATCH" | "DELETE";
  headers?: Record<string, string>;
  body?: Piece;
  signal?: AbortSignal;
}

const lengthOf = (piece: Piece): number =>
  piece instanceof Blob ? piece.size : piece.reduce((total, part) => total + part.length, 0);

/** Sends one request, and refuses any answer that is not a tus server's. Only HEAD may be answered with 404. */
async function ask(url: string, token: string, { method, body, signal, ...rest }: TusRequest): Promise<Answer> {
  // Nothing is heard while a piece goes up, so the wait grows with its size.
  const timeout = new IdleTimeout(IDLE_LIMIT + lengthOf(body ?? []) / SLOWEST, signal);
  const headers = {
    ...rest.headers,
    ...(body && { "Content-Type": "application/offset+octet-stream" }),
    "Tus-Resumable": "1.0.0",
    authorization: `Bearer ${token}`,
  };
  const exchange = send(url, { method, headers, body, signal: timeout.signal }).then(
    async (answer) => [answer, await answer.text()] as const,
  );
  const [response, text] = await timeout
    .waitFor(exchange)
    .catch((error: unknown) => Promise.reject(signal?.aborted ? cancelled() : connectionError(url, error)));
  const { status } = response;
  // An answer to HEAD has no body to say why it failed.
  if (method === "HEAD" && status === 401) throw new PolysealError("sign-in-required", "Sign in again.");
  if (method === "HEAD" && status === 429)
    throw new PolysealError("rate-limited", "Storage is getting too many requests.");
  const isTus = status >= 200 && status < 300 && response.header("Tus-Resumable") !== undefined;
  if (isTus || (method === "HEAD" && status === 404)) return response;
  throw responseError(url, status, text);
}

const cancelled = (): PolysealError => new PolysealError("cancelled", "Cancelled.");
const urlOf = (storage: StorageAccess, upload: string): string => `${storage.url}${UPLOADS_PATH}/${upload}`;

function offsetIn(response: Answer, least: number, most: number): number {
  const offset = Number.parseInt(response.header("Upload-Offset") ?? "", 10);
  if (offset >= least && offset <= most) return offset;
  throw new PolysealError("bad-response", "Storage did not say how much of the upload it has.");
}

export interface TransferOptions {
  signal?: AbortSignal;
  /** This is told how many bytes of the blob storage has. */
  onProgress?: (sent: number) => void;
  /** The blob is for the space with this id, whose host is charged for it. */
  space?: string;
}

/** Uploads a blob, from wherever the journal's upload had got to. Gives the upload's id. */
export async function sendBlob(
  storage: StorageAccess,
  blob: SealedBlob,
  journal: Journal,
  { signal, onProgress, space }: TransferOptions,
): Promise<string> {
  const [size, pieces] = [blob.layout.blobSize, new PieceAhead(blob)];
  // If the answer to the creation is lost, this keeps the second try from holding room twice.
  const creation = {
    "Upload-Length": String(size),
    "Idempotency-Key": toHex(randomBytes(16)),
    ...(space && { "Upload-Metadata": `${UPLOAD_SPACE_KEY} ${btoa(space)}` }),
  };
  let [offset, isCertain, pieceSize] = [0, false, PIECE_SIZE];
  const link: LinkMeasure = { roundTrip: 0, rate: 0 };

  const exchange = async (url: string, token: string, request: TusRequest): Promise<Answer> => {
    // The body is measured first, because sending may free it.
    const [length, started] = [lengthOf(request.body ?? []), performance.now()];
    const response = await ask(url, token, { ...request, signal });
    const time = performance.now() - started;
    if (request.body) link.rate = length / time;
    else link.roundTrip = time;
    return response;
  };

  const create = async (token: string): Promise<number> => {
    const body = size <= PIECE_SIZE ? await pieces.slice(0, size) : undefined;
    const response = await exchange(storage.url + UPLOADS_PATH, token, { method: "POST", headers: creation, body });
    const upload = idSchema.safeParse(response.header("Location")?.split("/").at(-1)).data;
    if (!upload) throw new PolysealError("bad-response", "Storage gave the upload no id.");
    await journal.save({ upload });
    return body ? offsetIn(response, 0, size) : 0;
  };

  /** Gives how much storage has afterwards. It succeeds only by getting further, so each piece has its own retries. */
  const advance = async (token: string): Promise<number> => {
    if (!journal.state.upload) return create(token);
    const url = urlOf(storage, journal.state.upload);
    if (!isCertain) {
      // A link that has failed may have become slow, so it is measured afresh.
      [link.rate, pieceSize] = [0, PIECE_SIZE];
      const response = await exchange(url, token, { method: "HEAD" });
      if (response.status === 404) return create(token);
      const reached = offsetIn(response, 0, size);
      if (reached > offset) return reached;
      offset = reached;
    }
    isCertain = false;
    const end = Math.min(offset + pieceSize, size);
    pieceSize = pieceSizeFor(size, link, pieces.isSpooling);
    const body = await pieces.slice(offset, end, pieceSize);
    const headers = { "Upload-Offset": String(offset) };
    const response = await exchange(url, token, { method: "PATCH", headers, body });
    // A browser that cannot send a file may send nothing in its place. That happens once, since the piece is then made in memory.
    return offsetIn(response, body instanceof Blob ? offset : offset + 1, end);
  };

  try {
    while (offset < size) {
      offset = await storage.withToken(advance, { on: ["unreachable", "conflict"], signal });
      isCertain = true;
      onProgress?.(offset);
    }
    return present(journal.state.upload);
  } finally {
    await pieces.close();
  }
}

/** Frees an upload's room. If this fails, storage frees it after a week. */
export async function abandon(storage: StorageAccess, upload: string): Promise<void> {
  const signal = AbortSignal.timeout(ABANDON_TIMEOUT);
  await storage
    .withToken((token) => ask(urlOf(storage, upload), token, { method: "DELETE", signal }), { on: [], signal })
    .catch(() => undefined);
}
