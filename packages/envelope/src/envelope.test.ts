import { concat, randomBytes, toHex, utf8 } from "@polyseal/primitives";
import { CHUNK_SIZE, decodeHeader, signSeal } from "@polyseal/protocol";
import { describe, expect, test } from "vitest";
import { authority, draft, flip, reader, writer } from "./forge.fixture.ts";
import { lock, openContent, piecesOf, readSealedFile, sealedForm, sealFile, sourceOf, unlock } from "./index.ts";
import { inOddPieces, outcomeOf } from "./vectors/check.fixture.ts";

const ANA = "ana@h.example";
const hospital = await authority("h.example");
const sender = await writer("sam@h.example", hospital);
const ana = {
  ...(await reader(ANA, hospital.issue(ANA, ["doctor"]))),
  descriptors: new Map([[hospital.name, hospital.descriptor]]),
};
const plan = (policy = "doctor@h.example", changes = {}) => draft(policy, [hospital.descriptor], changes);

const bytesOf = async (stream) => new Uint8Array(await new Response(stream).arrayBuffer());
const seal = async (content, using = plan()) =>
  bytesOf(await sealFile(inOddPieces(content).read(0, content.length), using, sender));
const filled = (length) => new Uint8Array(Buffer.alloc(length, randomBytes(251)));

async function open(bytes) {
  const file = await readSealedFile(sourceOf(bytes));
  return openContent(file, (await unlock(file.header, ana)).fileKey);
}

test.each([0, 1, ...[1, 2].flatMap((n) => [-1, 0, 1].map((d) => n * CHUNK_SIZE + d)), 9 * CHUNK_SIZE])(
  "%i bytes round-trip",
  async (length) => {
    const content = filled(length);
    const sealed = await seal(content);
    expect(Buffer.compare(await bytesOf(await open(sealed)), content)).toBe(0);
    expect(Buffer.compare(await bytesOf(sealedForm(await readSealedFile(sourceOf(sealed)))), sealed)).toBe(0);
  },
);

test("a small file cut short, added to or changed at any byte is damaged", async () => {
  const sealed = await seal(utf8("Hello."));
  const codes = new Set();
  for (let at = 0; at < sealed.length; at++) {
    const added = concat([sealed.subarray(0, at + 1), Uint8Array.of(0), sealed.subarray(at + 1)]);
    for (const bytes of [sealed.subarray(0, at), added, flip(sealed, at)])
      codes.add((await outcomeOf(sourceOf(bytes), ana, ana.capsules)).expect);
  }
  expect([...codes].sort()).toEqual([
    "bad-chunk",
    "bad-header",
    "bad-length",
    "bad-signature",
    "not-a-sealed-file",
    "unsupported-version",
  ]);
});

test("nothing of a damaged chunk, or after it, is released", async () => {
  const sealed = await seal(filled(3 * CHUNK_SIZE));
  let released = 0;
  const reading = async () => {
    for await (const piece of piecesOf(await open(flip(sealed, 1.5 * CHUNK_SIZE)))) released += piece.length;
  };
  await expect(reading()).rejects.toMatchObject({ code: "bad-chunk", message: expect.stringContaining("part 2 of 3") });
  expect(released).toBe(CHUNK_SIZE);
});

test("content that fails in mid-stream errors the sealed stream, and never gets a seal", async () => {
  async function* failing() {
    yield filled(CHUNK_SIZE + 1);
    throw new Error("The disk broke.");
  }
  await expect(bytesOf(await sealFile(failing(), plan(), sender))).rejects.toThrow("The disk broke.");
});

test("neither the content nor the name is in the file, and names of like length look alike", async () => {
  const named = (name) => seal(utf8("plain content"), plan(undefined, { metadata: { name, type: "", modified: 0 } }));
  const sealed = Buffer.from(await named("secret-name.txt"));
  expect([sealed.includes("plain content"), sealed.includes("secret-name")]).toEqual([false, false]);
  expect((await named("a")).length).toBe(sealed.length);
});

test("files that share a capsule share no key", async () => {
  const headers = await Promise.all([plan(), plan()].map(async (using) => decodeHeader(await lock(using, sender))));
  const [first, second] = headers.map(({ stanzas }) => stanzas[0].body);
  expect(first.subarray(0, -48)).toEqual(second.subarray(0, -48));
  const keys = await Promise.all(headers.map(async (header) => toHex((await unlock(header, ana)).fileKey)));
  expect(keys[0]).not.toBe(keys[1]);
  await expect(unlock({ ...headers[0], stanzas: headers[1].stanzas }, ana)).rejects.toMatchObject({
    code: "bad-stanza",
  });
});

test("a new revision, with another name and policy, keeps the blob", async () => {
  const first = plan("nurse@h.example");
  const file = await readSealedFile(sourceOf(await seal(utf8("Hello."), first)));
  expect(await unlock(file.header, ana)).toBeUndefined();

  const header = await lock(
    { ...first, revision: 2, access: plan().access, metadata: { ...first.metadata, name: "new.txt" } },
    sender,
  );
  const blob = (await bytesOf(sealedForm(file))).subarray(file.header.bytes.length, -104);
  const revised = concat([header, blob, await signSeal(header, 6, blob.slice(-32), sender.signingKey)]);
  expect(await outcomeOf(sourceOf(revised), ana)).toMatchObject({ expect: "ok", fileName: "new.txt", size: 6 });
});

describe("limits", () => {
  test("the largest policy that seals, with the longest names, opens", async () => {
    const rows = Array.from({ length: 1023 }, (_, i) => ({
      kind: "choice",
      authority: "h.example",
      name: `${i}`.padEnd(256, "n"),
      op: "=",
      value: "v".repeat(256),
    }));
    const using = plan();
    const access = {
      ...using.access,
      policy: { kind: "or", children: [...rows, using.access.policy] },
      epochs: Array(1024).fill(0),
    };
    expect(await outcomeOf(sourceOf(await seal(utf8("x"), { ...using, access })), ana)).toMatchObject({ expect: "ok" });
  });

  test("a writer refuses a header or a name that a reader would", async () => {
    const huge = { ...sender, certificate: new Uint8Array(2 * 2 ** 20) };
    await expect(lock(plan(null), huge)).rejects.toMatchObject({
      code: "limit-exceeded",
      message: expect.stringContaining("2 MiB"),
    });
    const long = plan(null, { metadata: { name: "é".repeat(513), type: "", modified: 0 } });
    await expect(lock(long, sender)).rejects.toMatchObject({
      code: "limit-exceeded",
      message: expect.stringContaining("1,024 bytes"),
    });
  });
});
