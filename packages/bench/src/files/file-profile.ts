import { createCipheriv, createHash, randomBytes } from "node:crypto";
import { closeSync, openSync, readSync, writeSync } from "node:fs";
import { recycle, retainFreedMemory } from "@polyseal/client/node";
import { CHUNK_SIZE } from "@polyseal/protocol";
import { milliseconds } from "../harness/timing.ts";

/** Seconds for each thing that must happen to every chunk, with none of the program around it. */
export function profileOf(input: string, output: string, chunks: number): Record<string, number> {
  const [from, to] = [openSync(input, "r"), openSync(output, "w")];
  const [key, chunk] = [randomBytes(32), Buffer.alloc(CHUNK_SIZE)];
  const forAll = (work: () => unknown): number =>
    milliseconds(() => {
      for (let i = 0; i < chunks; i++) work();
    }) / 1000;
  retainFreedMemory();
  // First, while the memory of the last output is still at hand.
  const writing = forAll(() => writeSync(to, chunk));
  const profile = {
    Reading: forAll(() => readSync(from, chunk)),
    "AES-256-GCM": forAll(() => recycle(createCipheriv("aes-256-gcm", key, randomBytes(12)).update(chunk))),
    "SHA-256, for the signature": forAll(() => createHash("sha256").update(chunk).digest()),
    Writing: writing,
  };
  for (const fd of [from, to]) closeSync(fd);
  return profile;
}
