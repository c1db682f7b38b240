// Apart from identity.ts, so that a page can read an address without loading zod.

import * as z from "zod";
import { type GlobalId, isDomain, isGlobalId } from "./identity.ts";
import { keepZodJitless } from "./jitless.ts";

keepZodJitless();

export const globalIdSchema = z.custom<GlobalId>(isGlobalId, "expected an e-mail address in lower-case ASCII");
export const authorityNameSchema = z.string().refine(isDomain, "expected a domain name in lower-case ASCII");
