import { challengeRoute, errorBodySchema, type Route } from "@polyseal/protocol";
import * as z from "zod";

type Json = Record<string, unknown>;

/** One operation of OpenAPI 3.1. Its path is as Express writes it. */
export interface Operation {
  method: string;
  path: string;
  operationId: string;
  summary: string;
  /** The bearer tokens of which it needs one. */
  tokens: readonly string[];
  parameters?: Json[];
  requestBody?: Json;
  responses: Json;
}

/** What crosses the wire, which is the input side of each codec. */
function schemaOf(schema: z.ZodType): Json {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override: ({ zodSchema, jsonSchema }) => {
      if (zodSchema._zod.def.type === "custom") {
        if (!z.safeParse(zodSchema, "ana@h.example").success)
          throw new Error("A route has a custom type that is no global ID.");
        Object.assign(jsonSchema, { type: "string", format: "email" });
      }
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return json;
}

const jsonContent = (schema: Json): Json => ({ content: { "application/json": { schema } } });

/** The fields of an object as parameters: in the path if it names them, and else in the query. */
export function parametersOf(path: string, fields: z.ZodType): Json[] {
  const { properties = {}, required = [] } = schemaOf(fields) as { properties?: Json; required?: string[] };
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: path.split("/").includes(`:${name}`) ? "path" : "query",
    required: required.includes(name),
    schema,
  }));
}

/** Describes a table of JSON routes. A route without a summary does not compile. */
export function operationsOf<Name extends string>(
  group: string,
  routes: Record<Name, Route>,
  tokens: readonly string[],
  summaries: Record<NoInfer<Name>, string | [summary: string, tokens: readonly string[]]>,
): Operation[] {
  return (Object.keys(routes) as Name[]).map((name) => {
    const { method, path, input, output } = routes[name];
    const about = summaries[name];
    const parameters = parametersOf(path, input).filter((parameter) => method === "GET" || parameter.in === "path");
    const hasBody = method === "POST" && parameters.length < parametersOf(path, input).length;
    return {
      method,
      path,
      operationId: `${group}.${name}`,
      summary: typeof about === "string" ? about : about[0],
      tokens: typeof about === "string" ? tokens : about[1],
      parameters: parameters.length > 0 ? parameters : undefined,
      requestBody: hasBody ? { required: true, ...jsonContent(schemaOf(input)) } : undefined,
      responses: { 200: { description: "Done", ...jsonContent(schemaOf(output)) } },
    };
  });
}

const common = (): Operation[] => [
  {
    method: "GET",
    path: "/healthz",
    operationId: "health",
    summary: "Answers 200 when ready",
    tokens: [],
    responses: { 200: { description: "Ready" } },
  },
  ...operationsOf("common", { challenge: challengeRoute }, [], {
    challenge: "Gives a challenge to sign, good for two minutes",
  }),
];

/** A server's whole description, with the routes that both have. `tokens` says what each kind of bearer token is. */
export function describeServer(title: string, tokens: Record<string, string>, operations: readonly Operation[]): Json {
  const paths: Record<string, Json> = {};
  for (const { method, path, tokens: needed, responses, ...rest } of [...common(), ...operations]) {
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] = {
      ...paths[template],
      [method.toLowerCase()]: {
        ...rest,
        security: needed.map((token) => ({ [token]: [] })),
        responses: { default: { $ref: "#/components/responses/Error" }, ...responses },
      },
    };
  }
  const schemes = Object.entries(tokens).map(([name, description]) => [
    name,
    { type: "http", scheme: "bearer", description },
  ]);
  return {
    openapi: "3.1.0",
    info: {
      title,
      version: "1",
      description: "Bytes are strings in base64url. Times are milliseconds since 1970.",
      license: { name: "MIT", identifier: "MIT" },
    },
    paths,
    components: {
      securitySchemes: Object.fromEntries(schemes),
      responses: {
        Error: {
          description: "A failure. Its code is stable, and its message is not.",
          ...jsonContent(schemaOf(errorBodySchema)),
        },
      },
    },
  };
}

/** Each `METHOD path` in a description, as `routesOf` gives them for an app. */
export function routesIn(description: Json): string[] {
  return Object.entries(description.paths as Record<string, Json>).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
  );
}
