import { parentPort } from "node:worker_threads";
import { serveCapsules } from "@polyseal/abe";

if (parentPort) await serveCapsules(parentPort);
