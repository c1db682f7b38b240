import { type Bytes, Polyseal, piecesOf, sourceOf } from "@polyseal/client";
import { BrowserProfile, spreadWork } from "@polyseal/client/browser";
import { streamOf as streamFrom } from "@polyseal/envelope";
import { concat, digest, equalBytes, randomBytes } from "@polyseal/primitives";
import { Decrypter, Encrypter, generateIdentity, identityToRecipient } from "age-encryption";
import { elapsed, type Sample, sampleOf } from "../harness/timing.ts";
import { encryptAndHash } from "./bare-webcrypto.ts";

type Stream = ReadableStream<Uint8Array>;
type Work = () => Promise<unknown>;

interface Library {
  seal(content: Bytes): Promise<Stream>;
  open(sealed: Bytes): Promise<Stream>;
}

/** In MiB/s. The bare ones are WebCrypto alone: with calls of a chunk, of half a chunk, and of a chunk on two threads. */
export type Rates = Record<"seal" | "open" | "ageSeal" | "ageOpen" | "bare" | "bareHalf" | "bareOnTwo", Sample>;

const MIB = 2 ** 20;

function streamOf(bytes: Bytes): ReadableStream<Bytes> {
  async function* pieces(): AsyncGenerator<Bytes> {
    yield* sourceOf(bytes).read(0, bytes.length);
  }
  return streamFrom(pieces());
}

/** Each seals to one X25519 key of its own: the capsule's cost does not depend on the file's size. */
async function libraries(): Promise<Record<"polyseal" | "age", Library>> {
  spreadWork(() => new Worker("/crypto-worker.page.js", { type: "module" }));
  const client = new Polyseal(new BrowserProfile());
  const identity = await generateIdentity();
  const [encrypter, decrypter] = [new Encrypter(), new Decrypter()];
  encrypter.addRecipient(await identityToRecipient(identity));
  decrypter.addIdentity(identity);
  return {
    polyseal: {
      seal: (content) => client.seal(streamOf(content), { name: "scan", type: "", modified: 0 }),
      open: async (sealed) => (await client.open(sourceOf(sealed))).content,
    },
    age: {
      seal: (content) => encrypter.encrypt(streamOf(content)),
      open: (sealed) => decrypter.decrypt(streamOf(sealed)),
    },
  };
}

async function gather(stream: Stream): Promise<Bytes> {
  const pieces: Bytes[] = [];
  for await (const piece of piecesOf(stream as ReadableStream<Bytes>)) pieces.push(piece);
  return concat(pieces);
}

/** From memory to a stream whose pieces are dropped, once an untimed round has checked the result. */
async function workOf({ seal, open }: Library, content: Bytes): Promise<[seal: Work, open: Work]> {
  const sealed = await gather(await seal(content));
  if (!equalBytes(await digest(await gather(await open(sealed))), await digest(content)))
    throw new Error("The opened file differs from the original.");
  const drop = (stream: Stream): Promise<void> => stream.pipeTo(new WritableStream());
  return [() => seal(content).then(drop), () => open(sealed).then(drop)];
}

/** Half here and half in a worker, with no chunk passing between them. */
async function bareOnTwoThreads(mib: number): Promise<Work> {
  const worker = new Worker("/bare-webcrypto-worker.page.js", { type: "module" });
  const answer = (): Promise<unknown> =>
    new Promise((resolve) => worker.addEventListener("message", resolve, { once: true }));
  await answer();
  const half = { mib: mib / 2, kib: 1024 };
  return () => {
    worker.postMessage({ name: "encryptAndHash", args: [half] });
    return Promise.all([answer(), encryptAndHash(half)]);
  };
}

export async function measure({ mib, rounds }: { mib: number; rounds: number }): Promise<Rates> {
  const noise = randomBytes(MIB / 16);
  const content = concat(Array.from({ length: 16 * mib }, () => noise));
  const { polyseal, age } = await libraries();
  const [seal, open] = await workOf(polyseal, content);
  const [ageSeal, ageOpen] = await workOf(age, content);
  const steps: Record<keyof Rates, Work> = {
    seal,
    ageSeal,
    open,
    ageOpen,
    bare: () => encryptAndHash({ mib, kib: 1024 }),
    bareHalf: () => encryptAndHash({ mib, kib: 512 }),
    bareOnTwo: await bareOnTwoThreads(mib),
  };
  const timed = Object.entries(steps).map(([step, work]) => ({ step, work, rates: [] as number[] }));
  for (let round = 0; round < rounds; round++)
    for (const { work, rates } of timed) rates.push((1000 * mib) / (await elapsed(work)));
  return Object.fromEntries(timed.map(({ step, rates }) => [step, sampleOf(rates)])) as Rates;
}
