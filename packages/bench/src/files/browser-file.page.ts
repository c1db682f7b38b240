import { type Bytes, Polyseal, piecesOf, sourceOf } from "@polyseal/client";
import { BrowserProfile, spreadWork } from "@polyseal/client/browser";
import { streamOf as streamFrom } from "@polyseal/envelope";
import { cipher, concat, digest, equalBytes, randomBytes } from "@polyseal/primitives";
import { Decrypter, Encrypter, generateIdentity, identityToRecipient } from "age-encryption";
import { elapsed, type Sample, sampleOf } from "../harness/timing.ts";

type Stream = ReadableStream<Uint8Array>;

interface Library {
  seal(content: Bytes): Promise<Stream>;
  open(sealed: Bytes): Promise<Stream>;
}

/** In MiB/s. */
export interface Rates {
  polyseal: Record<"seal" | "open", Sample>;
  age: Record<"seal" | "open", Sample>;
  /** AES-GCM then SHA-256 and nothing else, by the size of a call in KiB. */
  webCrypto: Record<number, Sample>;
}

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

/** From memory to a stream whose pieces are dropped. A first, untimed round checks the result. */
export async function measure({ mib, rounds }: { mib: number; rounds: number }): Promise<Rates> {
  const noise = randomBytes(MIB / 16);
  const content = concat(Array.from({ length: 16 * mib }, () => noise));
  const rateOf = async (work: () => Promise<unknown>): Promise<Sample> => {
    const rates: number[] = [];
    while (rates.length < rounds) rates.push((1000 * mib) / (await elapsed(work)));
    return sampleOf(rates);
  };
  const ratesOf = async ({ seal, open }: Library): Promise<Rates["polyseal"]> => {
    const sealed = await gather(await seal(content));
    if (!equalBytes(await digest(await gather(await open(sealed))), await digest(content)))
      throw new Error("The opened file differs from the original.");
    const drop = (stream: Stream): Promise<void> => stream.pipeTo(new WritableStream());
    return { seal: await rateOf(() => seal(content).then(drop)), open: await rateOf(() => open(sealed).then(drop)) };
  };
  const aes = await cipher(randomBytes(32));
  const bare = (size: number): Promise<Sample> =>
    rateOf(async () => {
      for (let at = 0; at < content.length; at += size)
        await digest(await aes.encrypt(randomBytes(12), content.subarray(at, at + size)));
    });
  const { polyseal, age } = await libraries();
  return {
    polyseal: await ratesOf(polyseal),
    age: await ratesOf(age),
    webCrypto: { 512: await bare(MIB / 2), 1024: await bare(MIB) },
  };
}
