import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { PolysealError } from "@polyseal/primitives";

/** How long requests under way get to finish when the server stops. */
const GRACE = 2000;

export interface RunningServer {
  close(): Promise<void>;
}

/** Fails with `port-taken`, or with `bad-input` if the address cannot be used at all. */
export async function listen(app: RequestListener, host: string, port: number): Promise<RunningServer> {
  // Longer than the idle time of common proxies and clients, so that they close first and never write to a dead socket.
  const server = createServer({ keepAliveTimeout: 75_000 }, app);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE")
      throw new PolysealError("port-taken", `Port ${port} is taken by another program.`, { port });
    throw new PolysealError("bad-input", `Could not listen on ${host}, port ${port} (${code}).`);
  }
  return {
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(deadline);
    },
  };
}
