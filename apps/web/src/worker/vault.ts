import {
  type AdminAction,
  type AdminInput,
  type AdminOutput,
  type Bytes,
  type Devices,
  type Entry,
  type InvitationPreview,
  type LeaversFiles,
  type Listing,
  type Logins,
  type Opened,
  type OrganisationUsage,
  type PolicyOptions,
  Polyseal,
  type Profile,
  type ProfileStore,
  piecesOf,
  type StorageAdmin,
  sourceOf,
} from "@polyseal/client";
import { type ProxyMarked, proxy } from "comlink";
import { Links } from "./links.ts";

export type OnProgress = (done: number, total: number) => void;

export interface UploadOptions extends Pick<PolicyOptions, "policy" | "allowUnknown" | "allowStale"> {
  parent?: string;
}

export type OpenedFile = Omit<Opened, "content"> & { content: Blob };

function browserName(): string {
  const find = (names: Record<string, RegExp>): string | undefined =>
    Object.entries(names).find(([, sign]) => sign.test(navigator.userAgent))?.[0];
  const browser = find({ Edge: /Edg\//, Firefox: /Firefox\//, Chrome: /Chrome\//, Safari: /Safari\// }) ?? "A browser";
  const system = find({ Android: /Android/, iOS: /iPhone|iPad/, Windows: /Windows/, macOS: /Mac OS/, Linux: /Linux/ });
  return system ? `${browser} on ${system}` : browser;
}

/**
 * Gathers a stream, and gives it only if it ends whole. The parts are blobs, which the browser may keep outside the
 * page's memory. The type is neutral, so that the result can never run as a page of this origin.
 */
async function gather(stream: ReadableStream<Bytes>, total: number, onProgress?: OnProgress): Promise<Blob> {
  const parts: Blob[] = [];
  let done = 0;
  for await (const piece of piecesOf(stream)) {
    parts.push(new Blob([piece]));
    done += piece.length;
    onProgress?.(Math.min(done, total), total);
  }
  return new Blob(parts, { type: "application/octet-stream" });
}

/** The SDK as the page sees it. It lives in a worker, and the only key that it gives back is a recovery code. */
export class Vault {
  readonly devices: Devices & ProxyMarked;
  readonly logins: Logins & ProxyMarked;
  readonly links: Links & ProxyMarked;
  readonly #client: Polyseal;
  readonly #transfers = new Map<number, AbortController>();
  #onWarning: ((message: string) => void) | undefined;

  constructor(store: ProfileStore) {
    this.#client = new Polyseal(store, { label: browserName(), onWarning: (message) => this.#onWarning?.(message) });
    this.devices = proxy(this.#client.devices);
    this.logins = proxy(this.#client.logins);
    this.links = proxy(new Links(this.#client));
  }

  onWarning(listener: (message: string) => void): void {
    this.#onWarning = listener;
  }

  profile(): Promise<Profile> {
    return this.#client.profile();
  }

  /** Gives what went wrong, by organisation. */
  async sync(): Promise<Record<string, string>> {
    return Object.fromEntries((await this.#client.sync()).map(({ authority, error }) => [authority, error.message]));
  }

  previewInvitation(link: string): Promise<InvitationPreview> {
    return this.#client.previewInvitation(link);
  }

  async join(link: string, confirmed?: string): Promise<void> {
    await this.#client.join(link, { confirmed });
  }

  prepare(policy: string, allowUnknown: boolean): Promise<void> {
    return this.#client.prepare(policy, { allowUnknown });
  }

  requestAttribute(authority: string, name: string, reason: string): Promise<void> {
    return this.#client.requestAttribute(authority, name, reason);
  }

  storageUsage(...args: Parameters<StorageAdmin["usage"]>): Promise<OrganisationUsage> {
    return this.#client.storageAdmin.usage(...args);
  }

  leaversFiles(...args: Parameters<StorageAdmin["files"]>): Promise<LeaversFiles> {
    return this.#client.storageAdmin.files(...args);
  }

  deleteLeaversFiles(...args: Parameters<StorageAdmin["deleteFiles"]>): Promise<number> {
    return this.#client.storageAdmin.deleteFiles(...args);
  }

  administer(
    authority: string,
    action: AdminAction,
    input: AdminInput<AdminAction>,
  ): Promise<AdminOutput<AdminAction>> {
    return this.#client.administer(authority, action, input);
  }

  list(): Promise<Listing> {
    return this.#client.list();
  }

  async entry(id: string): Promise<Entry> {
    return (await this.#client.get(id)).entry;
  }

  async text(id: string): Promise<string> {
    const { entry, read } = await this.#client.get(id);
    return (await gather(read(), entry.size)).text();
  }

  upload(transfer: number, file: File, options: UploadOptions, onProgress: OnProgress): Promise<string | undefined> {
    const item = {
      metadata: { name: file.name, type: file.type, modified: file.lastModified },
      source: sourceOf(file),
    };
    return this.#cancellable(
      transfer,
      async (signal) => (await this.#client.put([item], { ...options, signal, onProgress }))[0]?.id,
    );
  }

  download(transfer: number, id: string, sealed: boolean, onProgress: OnProgress): Promise<Blob> {
    return this.#cancellable(transfer, async (signal) => {
      const { entry, read } = await this.#client.get(id);
      return gather(read({ sealed, signal }), entry.size, onProgress);
    });
  }

  cancel(transfer: number): void {
    this.#transfers.get(transfer)?.abort();
  }

  async openSealed(file: Blob): Promise<OpenedFile> {
    const opened = await this.#client.open(sourceOf(file));
    return { ...opened, content: await gather(opened.content, opened.size) };
  }

  #cancellable<T>(transfer: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    this.#transfers.set(transfer, controller);
    return work(controller.signal).finally(() => this.#transfers.delete(transfer));
  }
}
