import { type Entry, toPolysealError } from "@polyseal/client";
import type { Session } from "../app/session.ts";
import type { Picked } from "../transfers/picked.ts";
import { mention } from "../ui/words.ts";

/** Something that the person has begun, and that needs a menu or a dialog. */
export type Action =
  | { kind: "menu"; entry: Entry; anchor: HTMLElement }
  | { kind: "upload"; items: Picked[]; folder?: Entry; replace?: Entry; reply?: Entry }
  | { kind: "new-folder"; folder?: Entry }
  | { kind: "share" | "rename" | "contributors"; entry: Entry }
  | { kind: "restore-version"; entry: Entry; old: Entry }
  | { kind: "move" | "purge" | "reencrypt"; entries: readonly Entry[] };

export const begin = (session: Session, action: Action | null): void => session.action.update(() => action);

export const idsOf = (entries: readonly Entry[]): string[] => entries.map(({ id }) => id);

/** Does something at once, and says so, or says why not. */
export async function perform(
  session: Session,
  work: Promise<unknown>,
  done: string,
  undo?: () => unknown,
): Promise<void> {
  const error = await work.then(() => undefined, toPolysealError);
  await session.drive.changed();
  if (error) session.notices.show(error.message, "warning");
  else session.notices.show(done, "done", undo);
}

export function restore(session: Session, entries: readonly Entry[]): Promise<void> {
  return perform(session, session.vault.drive.restore(idsOf(entries)), `Restored ${mention(entries)}.`);
}

export function trash(session: Session, entries: readonly Entry[]): Promise<void> {
  const work = session.vault.drive.trash(idsOf(entries));
  return perform(session, work, `Moved ${mention(entries)} to the trash.`, () => restore(session, entries));
}
