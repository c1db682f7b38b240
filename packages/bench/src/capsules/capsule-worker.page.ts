import { serveCapsules } from "@polyseal/abe";

await serveCapsules(self);
