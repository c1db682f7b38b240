import { expect, test } from "vitest";
import { startAuthority } from "../authority.fixture.ts";
import { identify } from "./logins.ts";

test("a private Google account under a work address is not the organisation's", async () => {
  const { db } = await startAuthority();
  const claims = { iss: "https://accounts.google.com", sub: "1", email: "ana@h.example", email_verified: true };
  const attempt = (more) => identify(db, { domains: ["h.example"] }, { ...claims, ...more });
  for (const more of [{}, { hd: "other.example" }]) await expect(attempt(more)).rejects.toThrow("not an account of");
  expect((await attempt({ hd: "h.example" })).person).toBe("ana@h.example");
});
