import { serveWork } from "@polyseal/client";

await serveWork(self);
