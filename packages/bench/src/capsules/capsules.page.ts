import { spreadCapsules } from "@polyseal/client/browser";

export { measureCapsules as measure } from "./measure.ts";

spreadCapsules(() => new Worker("/capsule-worker.page.js", { type: "module" }));
