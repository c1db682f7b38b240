import { parentPort } from "node:worker_threads";
import { serveCapsules } from "@polyseal/client";

if (parentPort) await serveCapsules(parentPort);
