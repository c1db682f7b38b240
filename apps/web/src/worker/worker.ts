import { BrowserProfile, spoolUploads, spreadWorkBesideTransfers, waitByXhr } from "@polyseal/client/browser";
import { expose } from "comlink";
import { carryErrorCodes } from "./errors.ts";
import { Vault } from "./vault.ts";

carryErrorCodes();
waitByXhr();
spoolUploads();
spreadWorkBesideTransfers(() => new Worker(new URL("./crypto-worker.ts", import.meta.url), { type: "module" }));
expose(new Vault(new BrowserProfile()));
