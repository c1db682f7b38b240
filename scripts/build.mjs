import { build, say } from "./steps.mjs";

build();
say("Built. The program is node_modules/.bin/polyseal.");
