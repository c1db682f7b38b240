import { type Bytes, listSchema } from "@polyseal/primitives";
import * as z from "zod";
import { idSchema } from "./ids.ts";
import { bytesField, nothing, route } from "./routes.ts";

/** Commit, open, hand over. In each, both devices say one thing. */
export const LINK_ROUNDS = 3;
export const LINK_MINUTES = 10;
/** For whatever an authority carries between one person's devices. */
export const MAX_CARRIED_BYTES = 64 * 1024;

const carried = bytesField.refine((bytes: Bytes) => bytes.length <= MAX_CARRIED_BYTES, "expected at most 64 KiB");
const code = z.string().max(40);

/** Sending the same turn again is harmless. A null message ends the link for both. */
const turn = z.object({
  code,
  round: z
    .int()
    .min(0)
    .max(LINK_ROUNDS - 1),
  message: carried.nullable(),
});
export type LinkTurn = z.infer<typeof turn>;
/** Null if the other device has not had its turn yet. */
const reply = z.object({ message: bytesField.nullable() });

/** What a person's devices do for each other. The authority carries their messages, and is trusted with none. */
export const deviceRoutes = {
  openLink: route("POST", "/v1/links", nothing, z.object({ code, secret: bytesField })),
  newcomerTurn: route("POST", "/v1/links/newcomer", turn.extend({ secret: bytesField }), reply),
  sponsorTurn: route("POST", "/v1/links/sponsor", turn, reply),
  /** Gives an invitation for the caller's own ID, which only that device can spend. */
  vouch: route("POST", "/v1/me/vouchers", z.object({ device: idSchema }), z.object({ secret: bytesField })),
  remove: route("POST", "/v1/me/device-removals", z.object({ device: idSchema }), nothing),
  signOut: route("POST", "/v1/me/sign-out", nothing, nothing),
  /** Leaves a key replacement for another of the caller's devices, in place of the caller's last. */
  postReplacement: route("POST", "/v1/me/replacements", z.object({ to: idSchema, replacement: carried }), nothing),
  /** Earlier personal keys, encrypted under a later one. */
  putHistory: route("POST", "/v1/me/key-histories", z.object({ id: idSchema, history: carried }), nothing),
  histories: route("GET", "/v1/me/key-histories", nothing, z.object({ histories: listSchema(bytesField) })),
};
