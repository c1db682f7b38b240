import { parentPort } from "node:worker_threads";
import { present, serveCapsules } from "@polyseal/client";

await serveCapsules(present(parentPort ?? undefined));
