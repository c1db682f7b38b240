import { randomFillSync } from "node:crypto";
import { once } from "node:events";
import { type Bytes, type Polyseal, piecesOf } from "@polyseal/client";
import type { Benchmark } from "../harness/benchmark.ts";
import { figure, table } from "../harness/markdown.ts";
import { type BackEnd, type Cluster, cpuSecondsOf, figureOf, fileOf, inCluster, watchingRequests } from "./cluster.ts";

const MIB = 2 ** 20;
/** The largest takes two requests. */
const SIZES = [10_000, MIB, 100_000, 3 * MIB, 10_000, 10 * MIB];

interface Load {
  name: string;
  files: number;
  mibPerSecond: number;
  failedRequests: number;
  peakMib: number;
  cpuSecondsPerGib: number;
}

export async function checkDownload(client: Polyseal, id: string, content: Bytes): Promise<void> {
  let at = 0;
  for await (const piece of piecesOf((await client.get(id)).read())) {
    if (Buffer.compare(piece, content.subarray(at, at + piece.length)) !== 0)
      throw new Error("A file came back changed.");
    at += piece.length;
  }
  if (at !== content.length) throw new Error("A file came back short.");
}

async function loadOn(cluster: Cluster, backEnd: BackEnd, clients: Polyseal[], seconds: number): Promise<Load> {
  const server = await cluster.serve(backEnd);
  const noise = randomFillSync(new Uint8Array(Math.max(...SIZES)));
  for (const client of clients) await client.drive.usage();
  let [files, bytes, failedRequests] = [0, 0, 0];
  const [started, cpu] = [performance.now(), cpuSecondsOf(server)];
  const work = async (client: Polyseal, first: number): Promise<void> => {
    for (let turn = first; performance.now() - started < seconds * 1000; turn++) {
      const content = noise.subarray(0, SIZES[turn % SIZES.length]);
      const [stored] = await client.put([fileOf(content)]);
      await checkDownload(client, stored?.id ?? "", content);
      files++;
      bytes += 2 * content.length;
    }
  };
  await watchingRequests(
    (url, _init, response) => {
      if (url.startsWith(cluster.url) && !response?.ok) failedRequests++;
    },
    () => Promise.all(clients.map(work)),
  );
  const load = {
    name: backEnd.name,
    files,
    mibPerSecond: bytes / MIB / ((performance.now() - started) / 1000),
    failedRequests,
    peakMib: figureOf(server, "status", "VmHWM") / 1024,
    cpuSecondsPerGib: (cpuSecondsOf(server) - cpu) / (bytes / 2 ** 30),
  };
  if (server.kill()) await once(server, "exit");
  return load;
}

/** Each client uploads a file, downloads and compares it, and starts again. */
export const storageLoad: Benchmark<Load[]> = {
  name: "storage-load",
  slow: true,
  measure: ({ program, quick }) =>
    inCluster(program, async (cluster) => {
      const clients: Polyseal[] = [];
      for (let i = 0; i < 100; i++) clients.push(await cluster.enrol(`person${i}`));
      const loads: Load[] = [];
      for (const backEnd of [cluster.folder, cluster.services])
        loads.push(await loadOn(cluster, backEnd, clients, quick ? 10 : 60));
      return loads;
    }),
  report: (loads) => ({
    "storage-load": table([
      ["Back end", "Files up and back", "Rate", "Failed requests", "Server's peak memory", "Server's CPU for 1 GiB"],
      ...loads.map((load) => [
        load.name,
        load.files,
        `${figure(load.mibPerSecond)} MiB/s`,
        load.failedRequests,
        `${figure(load.peakMib)} MiB`,
        `${figure(load.cpuSecondsPerGib, 1)} s`,
      ]),
    ]),
    "storage-traffic": `At the load test's cost on PostgreSQL and S3, 1 GiB a second keeps ${figure(Math.ceil(loads.at(-1)?.cpuSecondsPerGib ?? 0))} instances busy.`,
  }),
};
