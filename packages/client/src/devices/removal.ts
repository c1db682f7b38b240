import { hasCode, PolysealError, quote } from "@polyseal/primitives";
import { deviceRoutes } from "@polyseal/protocol";
import type { Device } from "../device.ts";
import { emptyKeyring, KEYRING, type Keyring } from "../profile/keyring.ts";
import { isShutOut, keyHolders } from "../profile/personal-key.ts";
import { callAt } from "../trust/membership.ts";
import { refresh } from "../trust/pins.ts";
import { atEach, sync } from "../trust/sync.ts";

const joined = ({ data }: Keyring): string[] =>
  data.pins.flatMap(({ name, membership }) => (membership && membership.status !== "removed" ? [name] : []));

/** The start of an id will do, if only one device has it. */
function findOwn({ data }: Keyring, text: string): string {
  const start = text.trim().toLowerCase();
  const all = data.pins.flatMap(({ membership }) => membership?.devices.map(({ id }) => id) ?? []);
  const [found, ...others] = new Set(all.filter((id) => start.length >= 4 && id.startsWith(start)));
  if (found && others.length === 0) return found;
  throw new PolysealError(
    "bad-input",
    `${found ? "More than one" : "None"} of your devices has the id ${quote(text)}.`,
  );
}

/** Removes it at each organisation that this device has joined. If one fails, the rest are done, and it can be run again. */
export async function removeDevice(device: Device, text: string): Promise<void> {
  await sync(device);
  const keyring = await device.keyring();
  const id = findOwn(keyring, text);
  if (id === (await device.id()))
    throw new PolysealError("bad-input", "That is this device. To leave it, sign out and forget it.");
  // First, and on the owner's own word: no server can then keep the key from being replaced.
  await device.guardPersonalKey([id]);
  const problems = await atEach(joined(keyring), async (name) => {
    await callAt(device, name, deviceRoutes.remove, { device: id }).catch((error: unknown) => {
      if (!hasCode(error, "not-found")) throw error;
    });
  });
  await sync(device);
  for (const [name, { code, message }] of problems)
    throw new PolysealError(code, `The device is not yet removed at ${name}. ${message} Try again, or ask its admin.`);
}

/** For before a file is sealed without a sync. Every file is wrapped to the personal key, whatever its policy. */
export async function lookForRemovals(device: Device, timeout: number): Promise<void> {
  const keyring = await device.keyring();
  if (keyring.data.custody.state !== "shared") return;
  const problems = await atEach(joined(keyring), (name) => refresh(device, name, timeout));
  const problem = problems.get(keyring.data.account?.home ?? "");
  if (problem) device.warn(`${problem.message} A device of yours that was removed lately could open the file.`);
  else
    await sync(
      device,
      joined(keyring).filter((name) => !problems.has(name)),
    );
}

/** Fails with `needs-confirmation`, unless forced, if no other device is known to have the personal key. */
export async function forget(device: Device, force: boolean): Promise<void> {
  const problems = await sync(device);
  const keyring = await device.keyring();
  const { personalKeys, custody, account } = keyring.data;
  const isHandedOn = keyHolders(keyring).length > 0 && !problems.has(account?.home ?? "");
  if (personalKeys.length > 0 && !isHandedOn && !force) {
    const fate =
      custody.recoveryCode === "seen"
        ? "Only your recovery code will open your private files."
        : "Without its recovery code, your private files will be lost for good.";
    throw new PolysealError("needs-confirmation", `This device may hold the only copy of your personal key. ${fate}`);
  }
  const untold = await atEach(joined(keyring), async (name) => {
    await callAt(device, name, deviceRoutes.signOut, {});
  });
  await device.store.erase();
  await device.keyring();
  for (const [name, { message }] of untold) device.warn(`${name} still lists this device. ${message}`);
}

/** The personal keys stay, to open private files. The device was out of its owner's hands, so none is sealed to again. */
export async function startAgain(device: Device): Promise<void> {
  await sync(device);
  if (!isShutOut(await device.keyring()))
    throw new PolysealError("bad-input", "No organisation has removed this device, so it need not start again.");
  await atEach(joined(await device.keyring()), async (name) => {
    await callAt(device, name, deviceRoutes.signOut, {});
  });
  await device.store.erase(KEYRING);
  await device.updateKeyring(({ data }) => {
    const empty = emptyKeyring();
    return {
      ...empty,
      personalKeys: data.personalKeys,
      custody: { ...empty.custody, state: "spent" },
      pins: data.pins.map((pin) => ({ ...pin, membership: null })),
    };
  });
}
