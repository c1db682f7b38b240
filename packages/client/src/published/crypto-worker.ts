import { parentPort } from "node:worker_threads";
import { serveWork } from "../index.ts";

if (parentPort) await serveWork(parentPort);
