import { credentialFault, epochOf } from "@polyseal/protocol";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { enrolled, startAuthority } from "../authority.fixture.ts";
import { define, grant, listPeople, revoke, suspend, unsuspend } from "../index.ts";

const [ANA, BO] = ["ana@h.example", "bo@elsewhere.example"];
const DOCTOR = "flag\ndoctor";
const moved = async (h, tokens) => {
  const descriptor = await h.descriptor();
  return tokens.filter((token) => epochOf(descriptor, token) > 0);
};

describe("granting", () => {
  test("adds the person and an undefined flag, in normal form, and lists them sorted", async () => {
    const h = await startAuthority();
    await define(h, { kind: "choice", name: "Department", values: ["Cardiology", "a=b"] });
    await grant(h, BO, ["Me\u0301decin"]);
    await grant(h, " Ana@H.example", ["DOCTOR", "department=CARDIOLOGY", "department=a=b", "doctor"]);
    expect(await listPeople(h)).toEqual([
      { id: ANA, active: true, attributes: ["department=a=b", "department=cardiology", "doctor"] },
      { id: BO, active: true, attributes: ["médecin"] },
    ]);
    expect((await h.descriptor()).epochs).toEqual({});
  });

  test.each([
    ["ward=3", "Define it first"],
    ["member", "built in"],
    ["person=bo@h.example", "built in"],
    ["years=100", "runs from 0 to 99"],
    ["years", "needs a value"],
    ["a\u200bb", "zero width space"],
  ])("is all or nothing: %j", async (bad, cause) => {
    const h = await startAuthority();
    await define(h, { kind: "integer", name: "years", min: 0, max: 99 });
    const before = await h.descriptor();
    await expect(grant(h, ANA, ["doctor", bad])).rejects.toThrow(cause);
    expect([await listPeople(h), await h.descriptor()]).toEqual([[], before]);
  });

  test("stops at 4,096 tokens for one person", async () => {
    const h = await startAuthority();
    await define(h, { kind: "level", name: "rank", values: Array.from({ length: 4094 }, (_, i) => `r${i}`) });
    await grant(h, ANA, ["rank=r4093"]);
    await expect(grant(h, ANA, ["doctor"])).rejects.toMatchObject({
      code: "limit-exceeded",
      message: expect.stringContaining("4096"),
    });
  });

  test("a definition can gain values, and cannot change its meaning", async () => {
    const h = await startAuthority();
    const level = (...values) => define(h, { kind: "level", name: "l", values });
    await level("low", "high");
    expect((await level("low", "middle", "high")).values).toEqual(["low", "middle", "high"]);
    for (const values of [
      ["high", "middle", "low"],
      ["low", "high"],
    ])
      await expect(level(...values)).rejects.toThrow("only be inserted");
    await expect(define(h, { kind: "flag", name: "l" })).rejects.toThrow("kind cannot change");
    await define(h, { kind: "integer", name: "n", min: 0, max: 9 });
    await expect(define(h, { kind: "integer", name: "n", min: 0, max: 10 })).rejects.toThrow("fixed at 0..9");
    await define(h, { kind: "choice", name: "c", values: ["x"] });
    expect((await define(h, { kind: "choice", name: "c", values: ["y"] })).values).toEqual(["x", "y"]);
  });
});

describe("revoking", () => {
  test("moves the epoch of what was lost, and voids that person's earlier credentials only", async () => {
    const h = await startAuthority();
    for (const id of [ANA, BO]) await grant(h, id, ["doctor", "nurse"]);
    const [ana, bo] = [await enrolled(h, ANA), await enrolled(h, BO)];
    const before = [await ana.credential(), await bo.credential()];
    await revoke(h, ANA, ["doctor"]);

    expect(await moved(h, [DOCTOR, "flag\nnurse", "member"])).toEqual([DOCTOR]);
    const [descriptor, after] = [await h.descriptor(), await ana.credential()];
    expect([...before, after].map((credential) => credentialFault(credential, descriptor, h.now()))).toEqual([
      "was withdrawn",
      undefined,
      undefined,
    ]);
    expect(after.tokens).toEqual(["member", `person\n${ANA}`, "flag\nnurse"]);
  });

  test("epochs rise strictly, though the clock stands still or goes back", async () => {
    const h = await startAuthority();
    const epochs = [];
    for (const step of [0, 0, -60_000, 120_000]) {
      h.clock.now += step;
      await grant(h, ANA, ["doctor"]);
      await revoke(h, ANA, ["doctor"]);
      epochs.push(epochOf(await h.descriptor(), DOCTOR));
    }
    expect(epochs.every((epoch, i) => epoch > (epochs[i - 1] ?? 0))).toBe(true);
  });

  test("a lower level or another number loses exactly the tokens that it no longer holds", async () => {
    const h = await startAuthority();
    await define(h, { kind: "level", name: "l", values: ["low", "middle", "high"] });
    await define(h, { kind: "integer", name: "n", min: 0, max: 7 });
    await grant(h, ANA, ["l=high", "n=5"]);
    await grant(h, ANA, ["l=middle", "n=6"]);
    const tokens = [
      "level\nl\nhigh",
      "level\nl\nmiddle",
      "integer\nn\n5\n5",
      "integer\nn\n4\n5",
      "integer\nn\n4\n7",
      "integer\nn\n6\n6",
    ];
    expect(await moved(h, tokens)).toEqual(["level\nl\nhigh", "integer\nn\n5\n5", "integer\nn\n4\n5"]);
  });

  test("a grant ends by itself on its end date", async () => {
    const h = await startAuthority();
    await grant(h, ANA, ["doctor"], h.now() + 5000);
    const ana = await enrolled(h, ANA);
    expect((await ana.keys([DOCTOR, 0])).granted).toEqual([0]);
    h.clock.now += 5000;
    expect(await moved(h, [DOCTOR])).toEqual([DOCTOR]);
    expect((await ana.keys([DOCTOR, 0])).granted).toEqual([]);
    await expect(grant(h, ANA, ["doctor"], h.now())).rejects.toThrow("already passed");
  });

  test("suspension takes every token and ends the session, and can be undone", async () => {
    const h = await startAuthority();
    await grant(h, ANA, ["doctor"]);
    const ana = await enrolled(h, ANA);
    const tokens = (await ana.credential()).tokens;
    await suspend(h, ANA);
    expect(await moved(h, tokens)).toEqual(["member", `person\n${ANA}`, DOCTOR]);
    for (const attempt of [ana.credential, () => ana.keys([DOCTOR, 0]), ana.signIn])
      await expect(attempt()).rejects.toMatchObject({ code: "suspended" });
    await unsuspend(h, ANA);
    expect((await ana.credential()).tokens).toEqual(tokens);
  });

  test("a mistyped person or attribute is an error, and one not held is reported", async () => {
    const h = await startAuthority();
    await grant(h, ANA, ["doctor"]);
    await grant(h, BO, ["nurse"]);
    await expect(revoke(h, "anna@h.example", ["doctor"])).rejects.toThrow("knows nobody");
    await expect(suspend(h, "anna@h.example")).rejects.toThrow("knows nobody");
    await expect(revoke(h, ANA, ["docter"])).rejects.toThrow('Did you mean "doctor"?');
    expect(await revoke(h, ANA, ["nurse"])).toEqual({ notHeld: ["nurse"] });
    expect((await h.descriptor()).epochs).toEqual({});
  });

  test.each(["update on authority", "delete on grants", "insert on epochs", "update on people"])(
    "changes nothing if its %s fails",
    async (step) => {
      const h = await startAuthority();
      await grant(h, ANA, ["doctor"]);
      const before = [await listPeople(h), await h.descriptor()];
      await sql.raw(`create trigger broken before ${step} begin select raise(abort, 'disk error'); end`).execute(h.db);
      await expect(revoke(h, ANA, ["doctor"])).rejects.toThrow("disk error");
      expect([await listPeople(h), await h.descriptor()]).toEqual(before);
    },
  );
});
