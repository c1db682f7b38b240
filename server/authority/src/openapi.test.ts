import { routesIn, routesOf } from "@polyseal/server-common";
import { expect, test } from "vitest";
import { startAuthority } from "./authority.fixture.ts";
import { createAuthorityApp, createLogger } from "./index.ts";
import { description } from "./openapi.ts";

test("the OpenAPI description has every route, and is current (npm run openapi)", async () => {
  const authority = await startAuthority();
  const app = createAuthorityApp(authority, { log: createLogger("test", `${authority.dir}/log`) });
  // Express does not say where a router is mounted.
  expect(
    routesIn(description)
      .map((route) => route.replace("/scim/v2", ""))
      .sort(),
  ).toEqual(routesOf(app).sort());
  await expect(`${JSON.stringify(description, null, 1)}\n`).toMatchFileSnapshot("../../../docs/openapi/authority.json");
});
