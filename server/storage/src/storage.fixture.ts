// Storage does no pairings, so these tests sign their own descriptors, credentials and headers, honest or not.

import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { resolve } from "@polyseal/policy";
import { concat, digest, generateKeyPair, randomBytes, toBase64Url } from "@polyseal/primitives";
import {
  accessFor,
  call,
  certificateStatement,
  challengeRoute,
  credentialStatement,
  descriptorStatement,
  deviceIdOf,
  encodeHeader,
  fingerprintOf,
  folderStatement,
  printAddress,
  storageRoutes as routes,
  signInStatement,
  signSeal,
  UPLOADS_PATH,
} from "@polyseal/protocol";
import { onTestFinished } from "vitest";
import { createLogger, createStorageApp, openStorage } from "./index.ts";

async function serve(handler) {
  const server = createServer({ keepAliveTimeout: 75_000 }, handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function signer(name) {
  const key = await generateKeyPair("Ed25519");
  const authority = { name, key, isDown: false, fingerprint: fingerprintOf(key.publicBytes) };
  authority.url = await serve(async (request, response) => {
    if (authority.isDown) request.destroy();
    else
      response.end(
        JSON.stringify({ descriptor: toBase64Url(await descriptorStatement.sign(authority.descriptor, key)) }),
      );
  });
  authority.descriptor = {
    name,
    url: authority.url,
    signingKey: key.publicBytes,
    keys: [{ E: randomBytes(576), Y: randomBytes(96) }],
    catalogue: [],
    floor: 0,
    epochs: {},
    voided: { all: 0, people: {} },
    removedDevices: [],
    partners: [],
    storage: null,
    serial: 1,
    expires: 2,
  };
  authority.publish = (changes) =>
    Object.assign(authority.descriptor, { serial: authority.descriptor.serial + 1 }, changes);
  return authority;
}

export async function startStorage(authorities, settings = {}) {
  const dir = mkdtempSync(join(tmpdir(), "polyseal-"));
  const running = { dir, clock: { now: Date.now() } };
  running.url = await serve((request, response) => running.app(request, response));
  running.restart = async (listed = authorities) => {
    await running.storage?.close();
    const log = createLogger("storage", join(dir, "log"));
    running.storage = await openStorage({
      dir,
      url: running.url,
      authorities: listed.map(printAddress),
      log,
      now: () => running.clock.now,
      ...settings,
    });
    running.app = createStorageApp(running.storage);
  };
  await running.restart();
  onTestFinished(async () => {
    await running.storage.close();
    rmSync(dir, { recursive: true });
  });
  return running;
}

export async function person(storage, id, home, flags = []) {
  const { url } = storage;
  const key = await generateKeyPair("Ed25519");
  const self = {
    device: deviceIdOf(key.publicBytes),
    credential: (authority, names = [], changes = {}) =>
      credentialStatement.sign(
        {
          authority: authority.name,
          id,
          device: self.device,
          tokens: ["member", ...names.map((name) => `flag\n${name}`)],
          issued: storage.clock.now,
          serial: authority.descriptor.serial,
          ...changes,
        },
        authority.key,
      ),
    async signIn(...credentials) {
      const { challenge } = await call(url, challengeRoute, {});
      const proof = await signInStatement.sign({ origin: url, challenge, deviceKey: key.publicBytes }, key);
      self.session = await call(url, routes.signIn, {
        proof,
        home: home.name,
        credentials: await Promise.all(credentials),
      });
    },
    call: (route, input = {}) => call(url, route, input, self.session),
    list: async () => (await self.call(routes.list)).items.map((item) => item.id),
    fetch: (path, init = {}) =>
      fetch(url + path, {
        ...init,
        headers: { authorization: `Bearer ${self.session?.token}`, "tus-resumable": "1.0.0", ...init.headers },
      }),
    async upload(body, length = body.length) {
      const response = await self.fetch(UPLOADS_PATH, {
        method: "POST",
        body,
        headers: { "upload-length": String(length), "content-type": "application/offset+octet-stream" },
      });
      if (!response.ok) throw await response.json();
      return response.headers.get("location").split("/").at(-1);
    },
    async header(text, authorities, changes) {
      const descriptors = new Map(authorities.map(({ name, descriptor }) => [name, descriptor]));
      const access =
        text &&
        accessFor(
          resolve(text, new Map(authorities.map(({ name }) => [name, []])), { allowUnknown: true }),
          descriptors,
        );
      const certificate = await certificateStatement.sign(
        { authority: home.name, id, signingKey: key.publicBytes, receivingKey: randomBytes(32), issued: 1 },
        home.key,
      );
      const fields = {
        owner: { id, home: home.name },
        nonce: randomBytes(16),
        parent: null,
        version: 1,
        revision: 1,
        salt: randomBytes(32),
        access,
        firstSealed: { time: 1, serials: [] },
        stanzas: [{ kind: access ? "policy" : "owner", body: randomBytes(8) }],
        sender: { key: key.publicBytes, certificate },
        metadata: randomBytes(8),
      };
      return concat([encodeHeader({ ...fields, ...changes }), randomBytes(32)]);
    },
    /** Uploads a blob of 100 bytes of content, and gives the request that commits it. */
    async file(text, authorities = [home], changes = {}) {
      const chunk = randomBytes(116);
      const hashes = await digest(chunk);
      const header = await self.header(text, authorities, changes);
      return {
        blob: concat([chunk, hashes]),
        upload: await self.upload(concat([chunk, hashes])),
        header,
        seal: await signSeal(header, 100, hashes, key),
      };
    },
    put: async (...args) => (await self.call(routes.commit, await self.file(...args))).id,
    async folder(changes) {
      const header = await self.header(null, [], changes);
      return (
        await self.call(routes.createFolder, {
          header,
          seal: await folderStatement.sign({ header: await digest(header), contributors: null }, key),
        })
      ).id;
    },
  };
  if (flags) await self.signIn(self.credential(home, flags));
  return self;
}
