import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Authority,
  addPartner,
  define,
  grant,
  holdsAuthority,
  initAuthority,
  invite,
  openAuthority,
  printAddress,
  revoke,
} from "@polyseal/authority";
import { type Bytes, type Metadata, Polyseal, present, type Source, sourceOf } from "@polyseal/client";
import { FileProfile } from "@polyseal/client/node";
import {
  ANA,
  CATALOGUES,
  FILES,
  FINAL_RESULTS,
  HOSPITAL,
  INTERIM_RESULTS,
  ORGANISATIONS,
  type OrganisationName,
  PEOPLE,
  type SampleFile,
  type SamplePerson,
  SENDER,
  UNIVERSITY,
} from "./cast.ts";

export const urlAt = (port: number): string => `http://127.0.0.1:${port}`;

function outgoing({ name, type, text }: SampleFile): { metadata: Metadata; source: Source } {
  return { metadata: { name, type, modified: Date.now() }, source: sourceOf(new TextEncoder().encode(text)) };
}

/** The demo's three organisations, and what it does as their admin and as the sender of the sample files. */
export class Federation {
  readonly #dir: string;
  readonly #authorities: Map<OrganisationName, Authority>;
  readonly #profile: FileProfile;
  readonly #sender: Polyseal;

  private constructor(dir: string, authorities: Map<OrganisationName, Authority>) {
    this.#dir = dir;
    this.#authorities = authorities;
    this.#profile = new FileProfile(join(dir, "sender"));
    this.#sender = new Polyseal(this.#profile, { label: "The demo's sender" });
  }

  /** The authorities take the three ports from `port`, and storage the fourth. */
  static async open(dir: string, port: number): Promise<Federation> {
    const authorities = new Map<OrganisationName, Authority>();
    for (const [i, name] of ORGANISATIONS.entries()) {
      const folder = join(dir, name);
      if (!holdsAuthority(folder))
        await initAuthority(folder, { name, url: urlAt(port + i), storage: urlAt(port + 3) });
      authorities.set(name, await openAuthority(folder));
    }
    return new Federation(dir, authorities);
  }

  authority(name: OrganisationName): Authority {
    return present(this.#authorities.get(name));
  }

  get addresses(): string[] {
    return [...this.#authorities.values()].map(printAddress);
  }

  /** The id of the file that the tour opens. It is written last, so it also marks the set-up as done. */
  get #tourFilePath(): string {
    return join(this.#dir, "tour-file");
  }

  get tourFile(): string {
    return readFileSync(this.#tourFilePath, "utf8");
  }

  /** Needs all four servers. It does nothing on a later run, and picks up after one that was cut short. */
  async populate(): Promise<void> {
    if (existsSync(this.#tourFilePath)) return;
    for (const [name, authority] of this.#authorities) {
      for (const address of this.addresses)
        if (address !== printAddress(authority)) await addPartner(authority, address);
      for (const definition of CATALOGUES[name]) await define(authority, definition);
    }
    for (const { id, grants } of PEOPLE)
      for (const [name, attributes] of grants) await grant(this.authority(name), id, attributes);

    await this.#sender.join(await invite(this.authority(HOSPITAL), SENDER));
    const ids = new Map((await this.#sender.list()).entries.map(({ name, id }) => [name, id]));
    for (const file of FILES) if (!ids.has(file.name)) ids.set(file.name, await this.#upload(file));
    writeFileSync(this.#tourFilePath, present(ids.get(INTERIM_RESULTS.name)));
  }

  invitation(person: SamplePerson, name: OrganisationName): Promise<string> {
    return invite(this.authority(name), person.id);
  }

  /** A `.pseal` file sealed just now, as if handed over on a stick. */
  sealedSample(): Promise<ReadableStream<Bytes>> {
    const { metadata, source } = outgoing(INTERIM_RESULTS);
    return this.#sender.seal(source.read(0, source.size), metadata, { policy: INTERIM_RESULTS.policy });
  }

  /** Takes Ana off the trial, then shares a file. Gives its id. A second tour adds a version, and not another file. */
  async revokeAndShare(): Promise<string> {
    await revoke(this.authority(UNIVERSITY), ANA.id, ["trial-7"]);
    const { entries } = await this.#sender.list();
    return this.#upload(FINAL_RESULTS, entries.find(({ name, isMine }) => isMine && name === FINAL_RESULTS.name)?.id);
  }

  async restore(): Promise<void> {
    await grant(this.authority(UNIVERSITY), ANA.id, ["trial-7"]);
  }

  async close(): Promise<void> {
    this.#profile.close();
    for (const authority of this.#authorities.values()) await authority.close();
  }

  async #upload(file: SampleFile, replace?: string): Promise<string> {
    return present((await this.#sender.put([outgoing(file)], { policy: file.policy, replace }))[0]).id;
  }
}
