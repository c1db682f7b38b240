export { BrowserProfile } from "./profile/browser-store.ts";
