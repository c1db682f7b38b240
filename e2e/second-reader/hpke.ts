// The receiving side of RFC 9180's base mode, for the one suite that the format uses.
import { x25519 } from "@noble/curves/ed25519.js";
import { bigEndian, concat, decrypt, frame, hmac, tag } from "./notation.ts";
import { rejecting } from "./refusal.ts";

const KEM = concat("KEM", [0, 0x20]);
const SUITE = concat("HPKE", [0, 0x20, 0, 1, 0, 2]);

const extract = (suite, salt, label, input) => hmac(salt, concat("HPKE-v1", suite, label, input));

/** No output here is longer than one block of HKDF-Expand. */
const expand = (suite, key, label, info, size) =>
  hmac(key, concat(bigEndian(size, 2), "HPKE-v1", suite, label, info, [1])).subarray(0, size);

export const publicKeyOf = (secretKey) => x25519.getPublicKey(secretKey);

export function openHpke(secretKey, sealed, purpose, ...fields) {
  const encapsulated = sealed.subarray(0, 32);
  const agreed = rejecting("an unusable X25519 key", () => x25519.getSharedSecret(secretKey, encapsulated));
  const parties = concat(encapsulated, publicKeyOf(secretKey));
  const shared = expand(KEM, extract(KEM, "", "eae_prk", agreed), "shared_secret", parties, 32);
  const info = frame(tag(purpose), ...fields);
  const context = concat([0], extract(SUITE, "", "psk_id_hash", ""), extract(SUITE, "", "info_hash", info));
  const secret = extract(SUITE, shared, "secret", "");
  const key = expand(SUITE, secret, "key", context, 32);
  return decrypt(key, expand(SUITE, secret, "base_nonce", context, 12), sealed.subarray(32));
}
