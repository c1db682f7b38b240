import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { piecesOf } from "@polyseal/envelope";
import { connectionError } from "@polyseal/protocol";
import { expect, onTestFinished, test } from "vitest";
import { Patience } from "./patience.ts";

test("a server that goes silent is unreachable, and a slow reader is not taken for one", async () => {
  const server = createServer((_request, response) => void response.write("a start")).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const [url, patience] = [`http://127.0.0.1:${server.address().port}`, new Patience(200)];
  const { body } = await fetch(url, { signal: patience.signal });
  const [pieces, whole] = [piecesOf(body), { length: 0 }];
  whole.length = (await pieces.next()).value.length;

  await patience.waitFor(Promise.resolve());
  await setTimeout(300);
  expect([whole.length, patience.signal.aborted]).toEqual([7, false]);
  const failure = await patience
    .each(pieces)
    .next()
    .catch((error) => connectionError(url, error));
  expect(failure).toMatchObject({ code: "unreachable", message: expect.stringContaining("did not answer in time") });
});
