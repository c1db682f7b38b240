import type { Bytes } from "@polyseal/primitives";
import {
  parseItemId,
  storageAdminRoutes as routes,
  type StorageAdminOutput,
  type Warrant,
  warrantRoute,
} from "@polyseal/protocol";
import type { Device } from "./device.ts";
import { StorageConnection } from "./drive/storage.ts";
import { callAt } from "./trust/membership.ts";

export type OrganisationUsage = StorageAdminOutput<"usage">;
export type LeaversFiles = StorageAdminOutput<"files">;

interface Whose {
  /** By default, this device's home. */
  organisation?: string;
}

/** What an organisation's admin may do in storage, to the accounts whose home it is. Each fails with `not-admin`. */
export class StorageAdmin {
  readonly #device: Device;

  constructor(device: Device) {
    this.#device = device;
  }

  async #authorised(
    { organisation }: Whose,
    action: Warrant["action"],
    person?: string,
  ): Promise<{ storage: StorageConnection; warrant: Bytes }> {
    const name = organisation ?? (await this.#device.keyring()).account.home;
    const { warrant } = await callAt(this.#device, name, warrantRoute, { action, person });
    return { storage: await StorageConnection.open(this.#device), warrant };
  }

  /** A page of the accounts, the largest first. */
  async usage(query: Whose & { offset?: number; search?: string } = {}): Promise<OrganisationUsage> {
    const { storage, warrant } = await this.#authorised(query, "usage");
    return storage.call(routes.usage, { warrant, offset: query.offset, search: query.search });
  }

  /** A page of a suspended person's items, newest first. `before` is the `next` of the page before. */
  async files(person: string, query: Whose & { before?: number } = {}): Promise<LeaversFiles> {
    const { storage, warrant } = await this.#authorised(query, "files", person);
    return storage.call(routes.files, { warrant, before: query.before });
  }

  /** Deletes those of a suspended person's items for good, or all of them. Gives how many. */
  async deleteFiles(person: string, which: Whose & { ids?: readonly string[] } = {}): Promise<number> {
    const ids = which.ids?.map(parseItemId);
    const { storage, warrant } = await this.#authorised(which, "delete", person);
    for (let total = 0; ; ) {
      const { deleted, more } = await storage.call(routes.delete, { warrant, ids });
      total += deleted;
      if (!more) return total;
    }
  }
}
