import { BrowserProfile } from "@polyseal/client/browser";
import { expose } from "comlink";
import { carryErrorCodes } from "./errors.ts";
import { Vault } from "./vault.ts";

carryErrorCodes();
expose(new Vault(new BrowserProfile()));
