import type { RequestHandler } from "express";
import { type Logger, pino } from "pino";

export type { Logger };

/** JSON lines, on standard error or in a file. `POLYSEAL_LOG_LEVEL` takes pino's levels, `silent` among them. */
export function createLogger(name: string, path?: string): Logger {
  const level = process.env.POLYSEAL_LOG_LEVEL ?? "info";
  return pino({ name, level, base: {} }, pino.destination({ dest: path ?? 2, sync: true }));
}

const POLLED = ["/healthz", "/v1/descriptor"];

/** Logs the route's pattern and never the URL, a header or the body, so no secret can reach a log. */
export function logRequests(log: Logger): RequestHandler {
  return (request, response, next) => {
    const started = performance.now();
    response.on("close", () => {
      const route = (request.route as { path?: string } | undefined)?.path;
      const entry = {
        method: request.method,
        route,
        status: response.statusCode,
        ms: Math.round(performance.now() - started),
      };
      log[route && !POLLED.includes(route) ? "info" : "debug"](entry, "request");
    });
    next();
  };
}
