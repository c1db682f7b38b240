import * as z from "zod";

/**
 * Zod would compile schemas with `new Function`, which the web app's CSP forbids. Each module that exports a schema
 * calls this, since a bundle may hold any one of them without the others.
 */
export function keepZodJitless(): void {
  z.config({ jitless: true });
}
