import { ChunkCipher, type Draft, lock, type Metadata, type Source } from "@polyseal/envelope";
import { type Bytes, digest, hasCode, PolysealError, toPolysealError } from "@polyseal/primitives";
import { folderStatement, type HeaderFields, signSeal, storageRoutes } from "@polyseal/protocol";
import type { Device } from "../device.ts";
import type { Audience } from "../sealing/audience.ts";
import { Journal, type JournalPlace } from "./journal.ts";
import { SealedBlob } from "./sealed-blob.ts";
import type { StorageConnection } from "./storage.ts";
import { abandon, RETRY_DELAYS, sendBlob, type TransferOptions } from "./tus.ts";

/** Where things go, and who they are for. */
export interface Destination {
  device: Device;
  storage: StorageConnection;
  audience: Audience;
}

export interface Placed extends Pick<HeaderFields, "owner" | "nonce" | "parent" | "version" | "revision"> {
  metadata: Metadata;
}

/** How often a header is signed anew while removals keep overtaking it. */
const MAX_SIGNINGS = 4;

/** Repeats a request that storage takes only once, however often it comes. */
async function persist(send: () => Promise<unknown>, signal?: AbortSignal): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      await send();
      return;
    } catch (error) {
      const delay = RETRY_DELAYS[attempt];
      if (!hasCode(error, "unreachable") || delay === undefined || signal?.aborted) throw error;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
}

/** Locks a header to the epochs of this moment and sends it. If storage knows later ones, refreshes and signs again. */
async function sendHeader(
  { device, audience }: Destination,
  placed: Placed,
  journal: Journal,
  send: (header: Bytes) => Promise<void>,
): Promise<void> {
  for (let signing = 1; ; signing++) {
    const { access, firstSealed } = await audience.current();
    // A refused header was still seen by storage, so the file stays marked by the epochs of the first.
    if (!journal.state.firstSealed) await journal.save({ firstSealed });
    const draft: Draft = {
      ...placed,
      access,
      firstSealed: journal.state.firstSealed ?? firstSealed,
      fileKey: journal.state.fileKey,
    };
    try {
      return await send(await lock(draft, await device.writer()));
    } catch (error) {
      if (!hasCode(error, "old-epochs")) throw error;
      const { outage } = audience;
      if (signing > 1 && outage) throw new PolysealError("unreachable", `${error.message} ${outage.message}`);
      if (signing === MAX_SIGNINGS) throw error;
      audience.expire();
    }
  }
}

export async function uploadFolder(destination: Destination, placed: Placed): Promise<void> {
  const { signing } = await destination.device.keys();
  await sendHeader(destination, placed, await Journal.open(undefined), async (header) => {
    const seal = await folderStatement.sign({ header: await digest(header), contributors: null }, signing);
    await persist(() => destination.storage.call(storageRoutes.createFolder, { header, seal }));
  });
}

async function uploadUnder(
  journal: Journal,
  destination: Destination,
  placed: Placed,
  source: Source,
  options: TransferOptions,
): Promise<void> {
  const { device, storage } = destination;
  const blob = new SealedBlob(source, await ChunkCipher.create(journal.state.fileKey, placed), journal);
  const onProgress = (sent: number): void =>
    options.onProgress?.(Math.floor((sent / blob.layout.blobSize) * source.size));
  const upload = await sendBlob(storage, blob, journal, { ...options, onProgress });
  const hashes = await blob.hashes();
  await source.checkUnchanged?.();
  await sendHeader(destination, placed, journal, async (header) => {
    const seal = await signSeal(header, source.size, hashes, (await device.keys()).signing);
    options.signal?.throwIfAborted();
    await persist(() => storage.call(storageRoutes.commit, { upload, header, seal }), options.signal);
  });
}

/** Whether the same upload could still succeed later, so that what has been sent is worth its room in storage. */
function mayPass({ code, kind }: PolysealError): boolean {
  return kind !== "damaged" && kind !== "input" && !["source-changed", "not-found", "conflict"].includes(code);
}

/** Sends the blob, then the header. With a `place` for its journal, a later call goes on from where this one failed. */
export async function uploadFile(
  destination: Destination,
  placed: Placed,
  source: Source,
  place: JournalPlace | undefined,
  options: TransferOptions,
): Promise<void> {
  const journal = await Journal.open(place);
  const wasResumed = journal.hashes.length > 0;
  const giveUp = async (): Promise<void> => {
    await journal.discard();
    if (journal.state.upload) await abandon(destination.storage, journal.state.upload);
  };
  if (journal.state.subject === (place?.subject ?? "")) {
    try {
      await uploadUnder(journal, destination, placed, source, options);
      return await journal.discard();
    } catch (error) {
      if (place && mayPass(toPolysealError(error))) throw error;
      if (!(wasResumed && hasCode(error, "source-changed"))) {
        await giveUp();
        throw error;
      }
    }
  }
  // What an earlier run left is for other content. It gives up its room, and the file starts afresh under a new key.
  await giveUp();
  await uploadFile(destination, placed, source, place, options);
}
