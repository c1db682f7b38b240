import { BrowserProfile, spreadCapsules } from "@polyseal/client/browser";
import { expose } from "comlink";
import { carryErrorCodes } from "./errors.ts";
import { Vault } from "./vault.ts";

carryErrorCodes();
spreadCapsules(() => new Worker(new URL("./capsule-worker.ts", import.meta.url), { type: "module" }));
expose(new Vault(new BrowserProfile()));
