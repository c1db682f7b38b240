import { serveWork } from "../index.ts";

// Not awaited: many bundlers turn a worker into a classic script, which has no top-level await.
void serveWork(self);
