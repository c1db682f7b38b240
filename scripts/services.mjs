// A real PostgreSQL and a real S3 service for the tests and benchmarks: on loopback, in a temporary folder.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { say } from "./steps.mjs";

const HOST = "127.0.0.1";
const KEY = "polyseal-test";
const NOBODY = 65534;
const DEBIAN = "/usr/lib/postgresql";
/** Where .ci/run puts conda-forge's SeaweedFS. */
const CONDA = join(homedir(), ".cache", "polyseal", "seaweedfs", "bin");

/** @param {string} name */
function find(name) {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...debian.reverse(), CONDA];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** @param {number} count */
async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => /** @type {import("node:net").AddressInfo} */ (server.address()).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/**
 * @param {string} name
 * @param {string} log
 * @param {() => Promise<boolean>} isReady
 */
async function until(name, log, isReady) {
  for (let tries = 0; tries < 480; tries++) {
    if (await isReady().catch(() => false)) return;
    await setTimeout(250);
  }
  throw new Error(`${name} did not start. The end of its log:\n${readFileSync(log, "utf8").slice(-2000)}`);
}

/**
 * @param {string} dir
 * @param {number[]} ports
 */
function seaweedArguments(dir, ports) {
  const identity = { name: KEY, credentials: [{ accessKey: KEY, secretKey: KEY }], actions: ["Admin"] };
  writeFileSync(join(dir, "s3.json"), JSON.stringify({ identities: [identity] }));
  const listeners = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  return [
    ...["server", "-s3", `-dir=${dir}`, `-s3.config=${join(dir, "s3.json")}`],
    ...["ip", "ip.bind", "s3.ip.bind"].map((flag) => `-${flag}=${HOST}`),
    ...listeners.map((flag, i) => `-${flag}=${ports[i]}`),
    ...["-master.telemetry=false", "-master.peers=none", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=1024"],
    ...["-volume.max=1000", "-volume.minFreeSpace=0", "-volume.preStopSeconds=0"],
  ];
}

/**
 * Starts both if they are installed, and gives the variables that lead to them. They end when this process does.
 * @returns {Promise<Record<string, string>>}
 */
export async function startServices() {
  if (process.env.POLYSEAL_TEST_POSTGRES && process.env.POLYSEAL_TEST_S3) return {};
  const [initdb, weed] = [find("initdb"), find("weed")];
  if (!initdb || !weed) {
    say(`Not installed: ${[!initdb && "PostgreSQL", !weed && "SeaweedFS"].filter(Boolean).join(" and ")}.`);
    return {};
  }
  const dir = mkdtempSync(join(tmpdir(), "polyseal-services-"));
  const [data = "", objects = "", log = ""] = ["postgres", "s3", "log"].map((name) => join(dir, name));
  for (const folder of [data, objects]) mkdirSync(folder, { mode: 0o700 });
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chmodSync(dir, 0o711);
  if (user) chownSync(data, user.uid, user.gid);
  const output = openSync(log, "a");
  /** @type {import("node:child_process").SpawnOptions} */
  const quietly = { cwd: dir, stdio: ["ignore", output, output] };
  const [port, ...ports] = await freePorts(9);
  const tool = (/** @type {string} */ name) => join(realpathSync(initdb), "..", name);

  const seaweed = spawn(weed, seaweedArguments(objects, ports), quietly);
  execFileSync(initdb, ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"], {
    cwd: dir,
    ...user,
  });
  const settings = ["-D", data, "-h", HOST, "-p", String(port), "-k", "", "-N", "200"];
  const postgres = spawn(tool("postgres"), settings, { ...quietly, ...user });
  for (const child of [seaweed, postgres]) child.unref();
  process.on("exit", () => {
    seaweed.kill("SIGKILL");
    postgres.kill("SIGQUIT");
    rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
  });

  const s3 = `http://${HOST}:${ports[0]}`;
  await until("PostgreSQL", log, async () =>
    Boolean(execFileSync(tool("pg_isready"), ["-h", HOST, "-p", String(port)])),
  );
  await until(
    "SeaweedFS",
    log,
    async () => (await fetch(`http://${HOST}:${ports[2]}/dir/assign`)).ok && (await fetch(`${s3}/status`)).ok,
  );
  return { POLYSEAL_TEST_POSTGRES: `postgres://postgres@${HOST}:${port}/postgres`, POLYSEAL_TEST_S3: s3 };
}

/** Explicit keys, region and endpoint, so that the AWS SDK looks nowhere else, whatever this machine is set up for. */
export function awsEnvironment(endpoint = process.env.POLYSEAL_TEST_S3 ?? `http://${HOST}:1`) {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: KEY,
    AWS_SECRET_ACCESS_KEY: KEY,
    AWS_SESSION_TOKEN: "",
    AWS_PROFILE: "",
    AWS_EC2_METADATA_DISABLED: "true",
  };
}
