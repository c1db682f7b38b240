// Loaded only when something is uploaded. A bundler cannot give a CommonJS package named exports in a dynamic import.
export { Upload } from "tus-js-client";
