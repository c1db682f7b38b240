export { recycle } from "@polyseal/primitives";
export { spreadWork, spreadWorkBesideTransfers } from "./parallel/browser-workers.ts";
export { spoolUploads } from "./profile/browser-spool.ts";
export { BrowserProfile } from "./profile/browser-store.ts";
export { waitByXhr } from "./transport/xhr.ts";
