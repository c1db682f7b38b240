import { spreadWork } from "@polyseal/client/browser";

export { measureCapsules as measure } from "./measure.ts";

spreadWork(() => new Worker("/crypto-worker.page.js", { type: "module" }));
