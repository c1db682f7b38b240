import { routesIn, routesOf } from "@polyseal/server-common";
import { expect, test } from "vitest";
import { description } from "./openapi.ts";
import { FOLDER, startStorage } from "./storage.fixture.ts";

test("the OpenAPI description has every route, and is current (npm run openapi)", async () => {
  const { apps } = await startStorage(FOLDER, []);
  expect(routesIn(description).sort()).toEqual(routesOf(apps[0]).sort());
  await expect(`${JSON.stringify(description, null, 1)}\n`).toMatchFileSnapshot("../../../docs/openapi/storage.json");
});
