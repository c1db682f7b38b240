import { type Comparison, type Linked, type Linking, type Polyseal, PolysealError } from "@polyseal/client";

/** A link stays in the worker, and the page knows it by its code. */
export class Links {
  readonly #client: Polyseal;
  readonly #open = new Map<string, Linking>();

  constructor(client: Polyseal) {
    this.#client = client;
  }

  async start(homeUrl: string): Promise<string> {
    return this.#keep(await this.#client.devices.startLink(homeUrl));
  }

  async answer(linkCode: string): Promise<string> {
    return this.#keep(await this.#client.devices.answerLink(linkCode));
  }

  compare(linkCode: string): Promise<Comparison> {
    return this.#find(linkCode).compare();
  }

  confirm(linkCode: string): Promise<Linked> {
    return this.#find(linkCode)
      .confirm()
      .finally(() => this.#open.delete(linkCode));
  }

  async cancel(linkCode: string): Promise<void> {
    const linking = this.#open.get(linkCode);
    this.#open.delete(linkCode);
    await linking?.cancel();
  }

  #keep(linking: Linking): string {
    this.#open.set(linking.linkCode, linking);
    return linking.linkCode;
  }

  #find(linkCode: string): Linking {
    const linking = this.#open.get(linkCode);
    if (!linking) throw new PolysealError("link-cancelled", "Linking is over. Start again on the new device.");
    return linking;
  }
}
