export { loadCurve } from "@polyseal/wasm";
export { ATTRIBUTE_KEY_SIZE, acceptKeys, issueKeys } from "./attribute-key.ts";
export { checkPublicKey, generateMasterSecret, keyIdOf, type PublicKey, publicKeyOf } from "./authority-key.ts";
export { type KeyHolder, labelsOf, openCapsule, sealCapsule } from "./capsule.ts";
export { Capsules } from "./capsule-cache.ts";
export { CAPSULE_JOBS } from "./capsule-rows.ts";
export type { Label } from "./parameters.ts";
export type { Context, Row } from "./scheme.ts";
export { recombination, share, type Weight } from "./sharing.ts";
