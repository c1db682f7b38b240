import { serveJobs } from "@polyseal/primitives";
import { encryptAndHash } from "./bare-webcrypto.ts";

serveJobs(self, { encryptAndHash });
