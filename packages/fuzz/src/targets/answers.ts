import { conform, displayText, PolysealError } from "@polyseal/primitives";
import { authorityRoutes, challengeRoute, type Route, responseError, storageRoutes } from "@polyseal/protocol";
import { mutateJson } from "../mutations/structure.ts";
import { insist, isCoded, type Target, textTarget } from "../target.ts";
import { ANA, TIME } from "./cast.ts";

const ROUTES: Route[] = [challengeRoute, ...Object.values(authorityRoutes), ...Object.values(storageRoutes)];
const SCHEMAS = ROUTES.flatMap(({ input, output }) => [input, output]);

const [id, bytes] = ["0f".repeat(20), "AAECAwQ"];
const item = { id, kind: "file", header: bytes, seal: bytes, stored: TIME };

/** Between them, these fit every route's input and output. */
const BODIES: unknown[] = [
  { challenge: bytes, descriptor: bytes, certificate: bytes, token: "a-b_c" },
  { after: "12", before: "3", version: "1", id },
  { secret: bytes, enrolment: bytes, id: ANA },
  { proof: bytes, home: "h.example", credentials: [bytes] },
  {
    credential: bytes,
    attributes: [{ name: "years", value: "7", until: null }],
    devices: [{ id, label: "Laptop", enrolled: TIME }],
  },
  { keyId: bytes, wanted: [{ token: "member", epoch: 0 }], granted: [0], sealed: bytes },
  { items: [item], next: 4 },
  { ...item, upload: id },
];

function runRoutes(text: string): void {
  let body: unknown = text;
  try {
    body = JSON.parse(text);
  } catch {
    // Text that is not JSON goes to the schemas as a string.
  }
  for (const schema of SCHEMAS) {
    try {
      conform(body, schema, "bad-input", "The body");
    } catch (error) {
      if (!isCoded(error)) throw error;
    }
  }
}

function runError(body: string): void {
  for (const status of [200, 413, 502]) {
    const error = responseError("https://h.example/v1/me", status, body);
    // A server may truthfully report an `internal` error of its own.
    insist(error instanceof PolysealError && error.kind !== undefined, "any answer becomes an error with a known code");
    insist(displayText(error.message) === error.message, "a server's message is safe to show");
  }
}

const deep = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);

export const answerTargets: Target[] = [
  textTarget({
    name: "routes",
    seeds: BODIES.map((body) => JSON.stringify(body)),
    extremes: () => [
      `{"items":${deep(100_000)}}`,
      ...["items", "wanted", "devices"].map((key) => JSON.stringify({ [key]: new Array(300_000).fill({}) })),
      JSON.stringify({ proof: bytes, home: "h", credentials: new Array(250_000).fill("!") }),
      JSON.stringify({ header: "A".repeat(2_800_000), seal: bytes }),
    ],
    mutate: mutateJson,
    run: runRoutes,
  }),
  textTarget({
    name: "response-error",
    seeds: [JSON.stringify({ code: "not-found", message: "No such file.", details: { id } }), "<h1>Bad gateway</h1>"],
    extremes: () => [`{"code":"conflict","message":"","details":{"a":${deep(100_000)}}}`],
    mutate: mutateJson,
    run: runError,
  }),
];
