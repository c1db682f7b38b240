import { serveCapsules } from "@polyseal/client";

await serveCapsules(self);
