import { authorityNameSchema, globalIdSchema, listSchema, Statement } from "@polyseal/primitives";
import * as z from "zod";
import { idSchema, timeSchema } from "./ids.ts";
import { bytesField, route } from "./routes.ts";
import { MAX_IDS_PER_REQUEST } from "./storage-routes.ts";

const actionSchema = z.enum(["usage", "files", "delete"]);

const warrantSchema = z.strictObject({
  authority: authorityNameSchema,
  device: idSchema,
  action: actionSchema,
  /** The leaver whose files it is about. */
  person: globalIdSchema.nullable(),
  issued: timeSchema,
});
/** An authority's word, for storage, that this device is an admin's and may do one thing. It is good for 15 minutes. */
export type Warrant = z.infer<typeof warrantSchema>;
export const warrantStatement = new Statement("warrant", 1, warrantSchema, "not-admin");

/** At the authority, for an admin. It names only someone who is suspended, and the audit log records it. */
export const warrantRoute = route(
  "POST",
  "/v1/admin/warrants",
  z.object({ action: actionSchema, person: z.string().max(1000).optional() }),
  z.object({ warrant: bytesField }),
);

const warrant = bytesField;
const count = z.int().min(0);

/** At storage. Each needs a session, and a warrant for the action of its own name. */
export const storageAdminRoutes = {
  usage: route(
    "POST",
    "/v1/admin/usage",
    z.object({ warrant, offset: count.optional(), search: z.string().max(300).optional() }),
    z.object({
      used: count,
      quota: count.nullable(),
      accountQuota: count,
      total: count,
      accounts: listSchema(z.object({ id: globalIdSchema, used: count })),
    }),
  ),
  files: route(
    "POST",
    "/v1/admin/files",
    z.object({ warrant, before: count.optional() }),
    z.object({
      items: listSchema(
        z.object({
          id: idSchema,
          kind: z.enum(["file", "folder"]),
          size: count,
          versions: count,
          stored: timeSchema,
          trashed: timeSchema.nullable(),
          policy: z.string().nullable(),
        }),
      ),
      next: count.nullable(),
    }),
  ),
  /** Without `ids` it is for everything: call it again while there is `more`. */
  delete: route(
    "POST",
    "/v1/admin/deletions",
    z.object({ warrant, ids: listSchema(idSchema).min(1).max(MAX_IDS_PER_REQUEST).optional() }),
    z.object({ deleted: count, more: z.boolean() }),
  ),
};

type Routes = typeof storageAdminRoutes;
export type StorageAdminInput<Name extends keyof Routes> = z.infer<Routes[Name]["input"]>;
export type StorageAdminOutput<Name extends keyof Routes> = z.infer<Routes[Name]["output"]>;
