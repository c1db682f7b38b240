import {
  type Bytes,
  concat,
  equalBytes,
  fromBase32,
  hash,
  PolysealError,
  present,
  toBase32,
} from "@polyseal/primitives";
import type { Device } from "../device.ts";
import type { Keyring } from "../profile/keyring.ts";
import {
  afterRemovals,
  currentKey,
  isShutOut,
  withCurrentKey,
  withKeysTaken,
  withOldKeys,
} from "../profile/personal-key.ts";
import { sync } from "../trust/sync.ts";

const VERSION = 1;
const CHARACTERS = 56;

const checkOf = (body: Bytes): Bytes => hash("recovery-code", body).slice(0, 2);

/** A personal key in 14 groups of 4. */
export function printRecoveryCode(key: Bytes): string {
  const body = concat([Uint8Array.of(VERSION), key]);
  return toBase32(concat([body, checkOf(body)])).replace(/.{4}(?!$)/g, "$&-");
}

/** Takes any letter case and spacing. Fails with `bad-input`, and never repeats the text. */
export function parseRecoveryCode(text: string): Bytes {
  const plain = text.replace(/[\s\p{Dash}]/gu, "");
  if (plain.length !== CHARACTERS)
    throw new PolysealError(
      "bad-input",
      `A recovery code has ${CHARACTERS} letters and digits, and this has ${plain.length}.`,
    );
  const bytes = fromBase32(plain);
  if (!bytes || !equalBytes(checkOf(bytes.slice(0, -2)), bytes.slice(-2)))
    throw new PolysealError("bad-input", "This recovery code has a mistake in it. Check each group.");
  if (bytes[0] !== VERSION)
    throw new PolysealError("newer-release", "This recovery code is from a newer Polyseal. Upgrade Polyseal.");
  return bytes.slice(1, -2);
}

/** From here on the key may be on any device of the person's, so any removal replaces it. */
export async function sharePersonalKey(device: Device, isCodeSeen = false): Promise<Keyring> {
  const self = await device.id();
  await device.guardPersonalKey();
  return device.updateKeyring((keyring) => {
    const data = withCurrentKey(afterRemovals(keyring, self));
    const recoveryCode = isCodeSeen ? "seen" : data.custody.recoveryCode;
    return { ...data, custody: { ...data.custody, state: "shared", recoveryCode } };
  });
}

export async function recoveryCode(device: Device): Promise<string> {
  const { home } = (await device.keyring()).account;
  await sync(device);
  const key = present(currentKey((await sharePersonalKey(device, true)).data));
  const problem = (await sync(device, [])).get(home);
  if (problem && (await device.keyring()).data.personalKeys.length > 1)
    device.warn(`${problem.message} Until this device reaches it, the code may not open your older private files.`);
  return printRecoveryCode(key);
}

/**
 * A device that has a personal key keeps it, and uses the recovered one only to open files. Nothing in a code says which
 * lost devices had its key, so it is taken to exclude none: after any removal it is replaced at once.
 */
export async function recover(device: Device, code: string): Promise<{ isCurrent: boolean }> {
  const key = parseRecoveryCode(code);
  if (isShutOut(await device.keyring()))
    throw new PolysealError(
      "device-refused",
      "This device was removed. It must start again before it takes a recovery code.",
    );
  await device.updateKeyring(({ data }) => {
    const onlyOpens = currentKey(data) || data.personalKeys.some((spent) => equalBytes(spent, key));
    const next = onlyOpens ? withOldKeys(data, [key]) : withKeysTaken(data, { keys: [key], excludes: [] });
    const recoveryCode = onlyOpens ? data.custody.recoveryCode : "seen";
    return { ...next, custody: { ...next.custody, recoveryCode, lacksHistory: true } };
  });
  for (const problem of (await sync(device)).values()) device.warn(problem.message);
  const current = currentKey((await device.keyring()).data);
  return { isCurrent: current !== undefined && equalBytes(current, key) };
}
