// Writes a new set of vectors, under fresh keys, to a folder that must not exist: a released set never changes.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { toHex } from "@polyseal/primitives";
import { attributeKeys, h, READER, self, u, vectors } from "./cast.fixture.ts";
import { addContentVectors } from "./content.fixture.ts";
import { addGoodVectors } from "./good.fixture.ts";
import { addHeaderVectors } from "./header.fixture.ts";
import { addKeyVectors } from "./keys.fixture.ts";

const [dir] = process.argv.slice(2);
if (!dir) throw new Error("Name a new folder for the vectors.");
for (const add of [addGoodVectors, addHeaderVectors, addKeyVectors, addContentVectors]) await add();

const writeJson = (name, value) =>
  writeFileSync(
    join(dir, name),
    `${JSON.stringify(value, (_, part) => (part instanceof Uint8Array ? toHex(part) : part), 2)}\n`,
  );
mkdirSync(dir);
for (const { name, bytes } of vectors)
  writeFileSync(join(dir, `${name}.pseal.gz`), gzipSync(bytes, { level: 9 }), { flag: "wx" });
writeJson(
  "vectors.json",
  vectors.map(({ bytes: _, ...entry }) => entry),
);
writeJson("reader.json", {
  id: READER,
  personalKeys: [self.personalSecret],
  attributeKeys,
  authorities: [h, u].map(({ descriptor: { name, signingKey, keys } }) => ({ name, signingKey, keys })),
});
console.log(`Wrote ${vectors.length} vectors to ${dir}.`);
