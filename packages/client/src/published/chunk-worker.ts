import { parentPort } from "node:worker_threads";
import { serveChunks } from "../node.ts";

if (parentPort) serveChunks(parentPort);
