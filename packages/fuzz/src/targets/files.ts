import { Capsules } from "@polyseal/abe";
import {
  ChunkCipher,
  type Draft,
  lock,
  openContent,
  piecesOf,
  readSealedFile,
  type Source,
  sealedForm,
  sourceOf,
  unlock,
} from "@polyseal/envelope";
import { resolve } from "@polyseal/policy";
import {
  type Bytes,
  concat,
  deriveKey,
  digest,
  displayText,
  encode,
  encryptOnce,
  equalBytes,
  mac,
  present,
  uint,
  utf8,
} from "@polyseal/primitives";
import {
  accessFor,
  certificateStatement,
  checkAuthorityKeys,
  decodeHeader,
  firstSealedAt,
  folderStatement,
  type HeaderFields,
  identifySender,
  PREFIX_SIZE,
  sealedBeforeRemoval,
  signSeal,
  verifyItem,
} from "@polyseal/protocol";
import { bytesTarget, cborTarget, insist, isCoded, onlyDamaged, type Target } from "../target.ts";
import { ANA, CATALOGUES, type Cast, fixedBytes, TIME } from "./cast.ts";
import { flood } from "./encoding.ts";
import { signPayload } from "./statements.ts";

const CONTENT = utf8("Hello.\n");
const METADATA = { name: "notes.txt", type: "text/plain", modified: TIME };
const FILE_KEY = fixedBytes("file key");

/** A source that takes it as a find to be asked for bytes that it does not have. */
function boundedSource(bytes: Bytes): Source {
  return {
    size: bytes.length,
    read(start, end, pieceSize) {
      insist(start >= 0 && start <= end && end <= bytes.length, `a read of ${start} to ${end} is within the file`);
      return sourceOf(bytes).read(start, end, pieceSize);
    },
  };
}

async function collect(stream: ReadableStream<Bytes>): Promise<Bytes> {
  const pieces: Bytes[] = [];
  for await (const piece of piecesOf(stream)) pieces.push(piece);
  return concat(pieces);
}

/** Reads a file as its owner, and then as someone who has only attribute keys. */
function readerOf({ descriptors, holder, personalKey }: Cast): (bytes: Bytes) => Promise<void> {
  const capsules = new Capsules();
  return (bytes) =>
    onlyDamaged(async () => {
      const file = await readSealedFile(boundedSource(bytes));
      await identifySender(file.header, descriptors);
      checkAuthorityKeys(file.header.access, descriptors);
      sealedBeforeRemoval(file.header, descriptors);
      for (const personalKeys of [[], [personalKey]]) {
        const unlocked = await unlock(file.header, { holder, personalKeys, capsules });
        if (!unlocked) continue;
        insist(equalBytes(await collect(openContent(file, unlocked.fileKey)), CONTENT), "the content is the sender's");
      }
      insist(equalBytes(await collect(sealedForm(file)), bytes), "a file is passed on unchanged");
    });
}

/** The salt in some encoded fields, found without parsing them, since they may not parse. */
function saltIn(fields: Bytes): Bytes {
  const key = encode("salt");
  const at = Buffer.from(fields).indexOf(key) + key.length + 2;
  return fields.slice(at, at + 32);
}

export async function fileTargets(cast: Cast): Promise<Target[]> {
  const { deviceKey, authorityKey, descriptors } = cast;
  const policy = resolve("doctor@h.example or (nurse@h.example and years@h.example = 3)", CATALOGUES);
  const draft: Draft = {
    owner: { id: ANA, home: "h.example" },
    nonce: fixedBytes("nonce").slice(0, 16),
    parent: null,
    version: 1,
    revision: 1,
    access: accessFor(policy, descriptors),
    firstSealed: firstSealedAt(TIME, policy, descriptors),
    fileKey: FILE_KEY,
    metadata: METADATA,
  };
  const writer = {
    signingKey: deviceKey,
    certificate: await certificateStatement.sign(cast.certificate, authorityKey),
    personalKey: cast.personalKey.publicBytes,
    capsules: new Capsules(),
  };
  const { bytes, covered: _covered, mac: _mac, ...shared } = decodeHeader(await lock(draft, writer));
  const own: HeaderFields = { ...shared, access: null, stanzas: shared.stanzas.filter(({ kind }) => kind === "owner") };
  const seeds = [encode(shared), encode(own)];
  const chunk = await (await ChunkCipher.create(FILE_KEY, draft)).encrypt({ index: 0, bytes: CONTENT, isLast: true });
  const read = readerOf(cast);

  // A sender can put a good MAC and signature on anything, so these make both fit whatever the fields have become.
  const headerOf = (fields: Bytes): Bytes => {
    const covered = concat([bytes.subarray(0, PREFIX_SIZE - 4), uint(fields.length, 4), fields]);
    return concat([covered, mac(deriveKey(FILE_KEY, "file/header", saltIn(fields)), covered)]);
  };
  const sealOf = (header: Bytes): Promise<Bytes> => signSeal(header, CONTENT.length, chunk.hash, deviceKey);
  const fileOf = async (fields: Bytes): Promise<Bytes> => {
    const header = headerOf(fields);
    return concat([header, chunk.bytes, chunk.hash, await sealOf(header)]);
  };
  const readWith = async (fields: HeaderFields): Promise<void> => read(await fileOf(encode(fields)));

  const stanzaTarget = (kind: string): Target =>
    bytesTarget({
      name: `${kind}-stanza`,
      seeds: [present(shared.stanzas.find((stanza) => stanza.kind === kind)).body],
      run: (body) =>
        readWith({ ...shared, stanzas: shared.stanzas.map((other) => (other.kind === kind ? { kind, body } : other)) }),
    });
  const pad = (encoded: Bytes): Bytes =>
    concat([uint(encoded.length, 2), encoded, new Uint8Array(127 - ((encoded.length + 1) % 128))]);
  const readPadded = async (padded: Bytes): Promise<void> =>
    readWith({ ...own, metadata: await encryptOnce(deriveKey(FILE_KEY, "file/metadata", own.salt), padded) });

  return [
    cborTarget({
      name: "header",
      seeds,
      *extremes() {
        yield encode({ ...own, stanzas: flood({}) });
        yield encode({ ...own, firstSealed: { time: 0, serials: flood({ authority: "", serial: -1 }) } });
        yield encode({ ...shared, access: { ...shared.access, epochs: flood(-1) } });
      },
      run(fields) {
        try {
          decodeHeader(headerOf(fields));
        } catch (error) {
          if (isCoded(error)) insist(displayText(error.message) === error.message, "a message is safe to show");
          throw error;
        }
      },
    }),
    cborTarget({
      name: "item",
      seeds,
      run: (fields) =>
        onlyDamaged(async () => {
          const header = headerOf(fields);
          await verifyItem({ kind: "file", header, seal: await sealOf(header) }, descriptors);
          const seal = await folderStatement.sign({ header: await digest(header), contributors: null }, deviceKey);
          await verifyItem({ kind: "folder", header, seal }, descriptors);
        }, "untrusted-sender"),
    }),
    bytesTarget({ name: "file", seeds: await Promise.all(seeds.map(fileOf)), run: read }),
    cborTarget({ name: "signed-file", seeds, run: async (fields) => read(await fileOf(fields)) }),
    stanzaTarget("policy"),
    stanzaTarget("owner"),
    cborTarget({ name: "metadata", seeds: [encode(METADATA)], run: (encoded) => readPadded(pad(encoded)) }),
    bytesTarget({ name: "padding", seeds: [pad(encode(METADATA))], run: readPadded }),
    cborTarget({
      name: "sender",
      seeds: [encode(cast.certificate)],
      async run(payload) {
        const certificate = await signPayload("certificate", payload, authorityKey);
        await readWith({ ...own, sender: { key: deviceKey.publicBytes, certificate } });
      },
    }),
  ];
}
