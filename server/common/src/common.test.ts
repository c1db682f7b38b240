import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateKeyPair } from "@polyseal/primitives";
import { signInStatement } from "@polyseal/protocol";
import { sql } from "kysely";
import { afterAll, describe, expect, test } from "vitest";
import { openDatabase, SESSION_TABLES, Sessions } from "./index.ts";

const dir = mkdtempSync(join(tmpdir(), "polyseal-"));
afterAll(() => rmSync(dir, { recursive: true }));

describe("migrations", () => {
  const first = ["create table notes (text text)", "insert into notes values ('kept')"];
  const second = ["alter table notes add column seen integer default 1"];
  const notes = async (path, steps) => {
    const db = await openDatabase(path, steps);
    return (await sql`select * from notes`.execute(db).finally(() => db.destroy())).rows;
  };

  test("run once each, and keep the data", async () => {
    const path = join(dir, "upgrade.db");
    await notes(path, [first]);
    for (const _ of [1, 2]) expect(await notes(path, [first, second])).toEqual([{ text: "kept", seen: 1 }]);
    await expect(notes(path, [first])).rejects.toMatchObject({ code: "newer-release" });
  });

  test("change nothing if a step fails", async () => {
    const path = join(dir, "failure.db");
    await notes(path, [first]);
    await expect(notes(path, [first, [...second, "delete from notes", "nonsense"]])).rejects.toThrow("syntax error");
    expect(await notes(path, [first])).toEqual([{ text: "kept" }]);
  });
});

describe("sign-in", async () => {
  const ORIGIN = "https://h.example";
  const db = await openDatabase(join(dir, "sessions.db"), [SESSION_TABLES]);
  afterAll(() => db.destroy());
  let now = 0;
  const sessions = new Sessions(db, ORIGIN, () => now);
  const key = await generateKeyPair("Ed25519");
  const proof = async (changes) =>
    signInStatement.sign(
      { origin: ORIGIN, challenge: await sessions.challenge(), deviceKey: key.publicBytes, ...changes },
      key,
    );
  const failed = { code: "sign-in-failed" };

  test("a challenge works once, even when sent twice at the same moment", async () => {
    const signed = await proof();
    const results = await Promise.allSettled([sessions.redeem(signed), sessions.redeem(signed)]);
    expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  });

  test("a proof for another server, key or challenge, or a late one, is refused", async () => {
    const others = [
      { origin: "https://u.example" },
      { deviceKey: (await generateKeyPair("Ed25519")).publicBytes },
      { challenge: new Uint8Array(32) },
    ];
    for (const changes of others) await expect(sessions.redeem(await proof(changes))).rejects.toMatchObject(failed);
    const late = await proof();
    now += 2 * 60_000;
    await expect(sessions.redeem(late)).rejects.toMatchObject(failed);
  });

  test("a token lasts 15 minutes", async () => {
    const request = { headers: { authorization: `Bearer ${await sessions.open(Uint8Array.of(7))}` } };
    expect([...(await sessions.subjectOf(request))]).toEqual([7]);
    await expect(sessions.subjectOf({ headers: {} })).rejects.toMatchObject({ code: "sign-in-required" });
    now += 15 * 60_000;
    await expect(sessions.subjectOf(request)).rejects.toMatchObject({ code: "sign-in-required" });
  });
});
