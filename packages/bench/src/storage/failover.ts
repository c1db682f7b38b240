import { type ChildProcess, spawn } from "node:child_process";
import { randomFillSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { checkStore, withStore } from "@polyseal/storage";
import type { Benchmark } from "../harness/benchmark.ts";
import { figure, table } from "../harness/markdown.ts";
import { elapsed } from "../harness/timing.ts";
import { freeUrl } from "../harness/workspace.ts";
import { type Cluster, figureOf, fileOf, inCluster, watchingRequests } from "./cluster.ts";
import { checkDownload } from "./load.ts";

const MIB = 2 ** 20;

interface Upload {
  seconds: number;
  failedRequests: number;
  mibSent: number;
}

/** Runs the manual's configuration, without its TLS. */
async function startNginx({ url, workspace: { path } }: Cluster, instances: string[]): Promise<ChildProcess> {
  // This runs from packages/bench/dist.
  const manual = readFileSync(new URL("../../../docs/storage.md", import.meta.url), "utf8");
  const hosts = instances.map((instance) => new URL(instance).host);
  const site = (/```nginx\n(.*?)```/s.exec(manual)?.[1] ?? "")
    .replace("443 ssl", new URL(url).host)
    .replace(/^ *ssl_.*\n/gm, "")
    .replace(/^( *server) \S+:\d+/gm, (_, start) => `${start} ${hosts.shift()}`);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${path(kind)};`,
  );
  const main = `daemon off; master_process off; pid ${path("nginx.pid")}; events {}`;
  writeFileSync(path("nginx.conf"), `${main} http { access_log off; ${folders.join(" ")} ${site} }`);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = spawn("nginx", ["-e", path("nginx.log"), "-c", path("nginx.conf")], { env, stdio: "ignore" });
  await once(nginx, "spawn");
  while (nginx.exitCode === null && !(await fetch(`${url}/healthz`).catch(() => undefined))) await setTimeout(50);
  return nginx;
}

/** Kills the first instance to have read 2 MiB more, which is then part of the way through a request. */
async function killBusy(instances: ChildProcess[]): Promise<void> {
  const read = (instance: ChildProcess): number => figureOf(instance, "io", "rchar");
  const before = instances.map(read);
  for (let tries = 0; tries < 30_000; tries++) {
    const busy = instances.find((instance, i) => read(instance) - (before[i] ?? 0) > 2 * MIB);
    if (busy) return void busy.kill("SIGKILL");
    await setTimeout(1);
  }
  throw new Error("No instance was busy.");
}

export const storageFailover: Benchmark<{ mib: number; calm: Upload; killed: Upload }> = {
  name: "storage-failover",
  slow: true,
  measure: ({ program, quick }) =>
    inCluster(program, async (cluster) => {
      const urls = [await freeUrl(), await freeUrl()];
      const instances = await Promise.all(urls.map((url) => cluster.serve(cluster.services, url)));
      const client = await cluster.enrol("sender");
      const mib = quick ? 64 : 256;
      const content = randomFillSync(new Uint8Array(mib * MIB));
      const upload = async (halfWay?: () => Promise<void>): Promise<Upload> => {
        let [id, failedRequests, mibSent, event] = ["", 0, 0, undefined as Promise<void> | undefined];
        const onProgress = (done: number): void => {
          if (done > content.length / 2) event ??= halfWay?.();
        };
        const ms = await watchingRequests(
          (_url, init, response) => {
            if (!response?.ok) failedRequests++;
            if (init?.method === "PATCH") mibSent += (init.body as Uint8Array).length / MIB;
          },
          () =>
            elapsed(async () => {
              id = (await client.put([fileOf(content)], { onProgress }))[0]?.id ?? "";
            }),
        );
        await event;
        await checkDownload(client, id, content);
        return { seconds: ms / 1000, failedRequests, mibSent };
      };
      const nginx = await startNginx(cluster, urls);
      try {
        const figures = { mib, calm: await upload(), killed: await upload(() => killBusy(instances)) };
        const { versions, faults } = await withStore(cluster.services.location, {}, checkStore);
        if (versions !== 2 || faults.length > 0) throw new Error(`The store is not sound: ${JSON.stringify(faults)}`);
        return figures;
      } finally {
        if (nginx.kill()) await once(nginx, "exit");
      }
    }),
  report: ({ mib, calm, killed }) =>
    table([
      [`An upload of ${mib} MiB`, "Time", "Failed requests", "Sent"],
      ...Object.entries({ Undisturbed: calm, "One instance killed": killed }).map(([name, upload]) => [
        name,
        `${figure(upload.seconds, 1)} s`,
        upload.failedRequests,
        `${figure(upload.mibSent)} MiB`,
      ]),
    ]),
};
