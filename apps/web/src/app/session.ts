import { present } from "@polyseal/client";
import { QueryClient } from "@tanstack/react-query";
import { proxy, type Remote, wrap } from "comlink";
import { createContext, useContext } from "react";
import { Transfers } from "../transfers/transfers.ts";
import { Notices } from "../ui/notices.ts";
import { carryErrorCodes } from "../worker/errors.ts";
import type { Vault } from "../worker/vault.ts";

/** Everything that belongs to one keyring in one tab. */
export interface Session {
  vault: Remote<Vault>;
  queries: QueryClient;
  transfers: Transfers;
  notices: Notices;
}

carryErrorCodes();

export function startSession(worker: Worker): Session {
  const vault = wrap<Vault>(worker);
  // The SDK retries what is worth retrying, and can do much without a network.
  const queries = new QueryClient({
    defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
  });
  const notices = new Notices();
  void vault.onWarning(proxy((message) => notices.show(message, "warning")));
  worker.addEventListener("error", () =>
    notices.show("Polyseal could not start its background worker. Reload the page.", "warning"),
  );
  return {
    vault,
    queries,
    notices,
    transfers: new Transfers(vault, () => void queries.invalidateQueries({ queryKey: ["listing"] })),
  };
}

export const SessionContext = createContext<Session | null>(null);

export const useSession = (): Session => present(useContext(SessionContext));
