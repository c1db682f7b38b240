import { writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { keyIdOf } from "@polyseal/abe";
import { Polyseal } from "@polyseal/client";
import { FileProfile } from "@polyseal/client/node";
import { present, toBase64Url, utf8 } from "@polyseal/primitives";
import {
  adminRoutes,
  authorityRoutes,
  call,
  challengeRoute,
  fetchDescriptor,
  MAX_KEYS_PER_REQUEST,
  MAX_WEB_IMPORT_BYTES,
  parseAddress,
  signInStatement,
} from "@polyseal/protocol";
import type { Benchmark } from "./harness/benchmark.ts";
import { figure, table } from "./harness/markdown.ts";
import { type Authority, startAuthority } from "./harness/servers.ts";
import { elapsed, median } from "./harness/timing.ts";
import { inWorkspace } from "./harness/workspace.ts";

const ADMIN = "admin@hospital.example";
const DEVICES = 4;

/** The median and the longest, in milliseconds. */
type Waits = [number, number];

interface Row {
  during: string;
  health: Waits;
  people: Waits;
}

const exportOf = (count: number, prefix: string): string =>
  `email,department\n${Array.from({ length: count }, (_, i) => `${prefix}${i}@h.example,Department ${i % 50}\n`).join("")}`;

/** Signs in by hand: the SDK would check each key by pairing, and so could not keep a server busy. */
async function adminSession({ url, admin }: Authority, home: string): Promise<{ token: string }> {
  const store = new FileProfile(home);
  await new Polyseal(store).join(admin("invite", ADMIN, "--admin"));
  const { signing } = await store.deviceKeys();
  store.close();
  const { challenge } = await call(url, challengeRoute, {});
  const proof = await signInStatement.sign({ origin: url, challenge, deviceKey: signing.publicBytes }, signing);
  return call(url, authorityRoutes.signIn, { proof });
}

async function waitsDuring(load: Promise<unknown>, ask: () => Promise<unknown>): Promise<Waits> {
  const times: number[] = [];
  let isOver = false;
  const over = load.finally(() => {
    isOver = true;
  });
  do {
    times.push(await elapsed(ask));
    await setTimeout(10);
  } while (!isOver);
  await over;
  return [median(times), Math.max(...times)];
}

export const issuing: Benchmark<Row[]> = {
  name: "issuing",
  measure: ({ program, quick }) =>
    inWorkspace(program, async (workspace) => {
      const authority = await startAuthority(workspace, "hospital.example");
      const { url } = authority;
      writeFileSync(workspace.path("people.csv"), exportOf(quick ? 1000 : 100_000, "person"));
      authority.admin("import", workspace.path("people.csv"), "--map", "department=department");
      const session = await adminSession(authority, workspace.path("admin"));
      const { signingKey, keys } = (await fetchDescriptor(parseAddress(authority.address))).descriptor;
      const wanted = Array.from({ length: MAX_KEYS_PER_REQUEST }, () => ({ token: "member", epoch: 0 }));
      const order = { keyId: keyIdOf({ signingKey, ...present(keys[0]) }), wanted };
      const duration = quick ? 1000 : 5000;

      const health = (): Promise<string> => fetch(`${url}/healthz`).then((response) => response.text());
      const people = (): Promise<unknown> => call(url, adminRoutes.people, { search: "", page: 0 }, session);
      async function during(load: Promise<string>): Promise<Row> {
        const waits = await Promise.all([waitsDuring(load, health), waitsDuring(load, people)]);
        return { during: await load, health: waits[0], people: waits[1] };
      }
      async function issue(): Promise<string> {
        const end = performance.now() + duration;
        let issued = 0;
        const device = async (): Promise<void> => {
          while (performance.now() < end) {
            const { granted } = await call(url, authorityRoutes.keys, order, session);
            issued += granted.length;
          }
        };
        const time = await elapsed(() => Promise.all(Array.from({ length: DEVICES }, device)));
        return `Issuing ${figure((1000 * issued) / time)} keys a second`;
      }
      const count = quick ? 1000 : Math.floor(MAX_WEB_IMPORT_BYTES / 33);
      const map = [{ column: "department", attribute: "department" }];
      const file = toBase64Url(utf8(exportOf(count, "new")));
      const body = JSON.stringify({ file, map, grant: [], sync: false, dryRun: false, force: false, limit: 100 });
      // Coded beforehand and never parsed, so that this process's own pauses are not taken for the server's.
      async function importFile(): Promise<string> {
        const headers = { authorization: `Bearer ${session.token}`, "content-type": "application/json" };
        const response = await fetch(url + adminRoutes.importPeople.path, { method: "POST", headers, body });
        if (!response.ok) throw new Error(await response.text());
        await response.arrayBuffer();
        return `Importing ${figure(count)} people`;
      }

      await Promise.all([health(), people(), call(url, authorityRoutes.keys, order, session)]);
      return [await during(setTimeout(duration, "At rest")), await during(issue()), await during(importFile())];
    }),
  report(rows) {
    const rest = present(rows[0]);
    const cells = ([middle, longest]: Waits, [atRest]: Waits): string[] => [
      `${figure(middle, 1)} ms = ${figure(middle / atRest, 1)}×`,
      `${figure(longest)} ms`,
    ];
    return table([
      ["While", "`/healthz`, median", "Longest", "People page, median", "Longest"],
      ...rows.map(({ during, health, people }) => [
        during,
        ...cells(health, rest.health),
        ...cells(people, rest.people),
      ]),
    ]);
  },
};
