export { spreadWork } from "./browser-workers.ts";
export { BrowserProfile } from "./profile/browser-store.ts";
