import { parentPort } from "node:worker_threads";
import { serveKeys } from "@polyseal/authority";

if (parentPort) serveKeys(parentPort);
