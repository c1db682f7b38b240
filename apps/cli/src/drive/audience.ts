import { hasCode, type PolicyOptions, type Polyseal, PolysealError, present } from "@polyseal/client";
import { policyForPeople } from "@polyseal/policy";
import { type Command, Option } from "commander";
import { addPolicyOptions } from "../client/policy.ts";
import { withHint } from "../failure.ts";

/** The ways to say who something is for. */
export interface AudienceOptions extends PolicyOptions {
  to?: string[];
  saved?: string;
  reply?: string;
}

const repeated = (value: string, earlier: string[] | undefined): string[] => [...(earlier ?? []), value];

const WAYS = ["policy", "to", "saved", "reply"];

export function addAudienceOptions(command: Command, policyHelp: string): Command {
  const options = [
    new Option("-p, --policy <policy>", policyHelp),
    new Option("--to <address>", "a person, enrolled or not, by e-mail address; it repeats").argParser(repeated),
    new Option("--saved <name>", 'a policy that "polyseal saved add" has saved'),
    new Option("--reply <id>", "the sender of this file"),
  ];
  for (const option of options)
    command.addOption(option.conflicts(WAYS.filter((way) => way !== option.attributeName())));
  return addPolicyOptions(command);
}

/** The policy text that the options stand for. Undefined if they name nobody. */
export async function policyOf(
  client: Polyseal,
  { policy, to, saved, reply }: AudienceOptions,
): Promise<string | undefined> {
  if (saved !== undefined) return (await client.savedPolicies.get(saved)).policy;
  if (reply !== undefined) {
    const { sender } = (await client.get(reply)).entry;
    if (!sender.verified)
      throw new PolysealError("usage", "Nobody vouches for that file's sender, so it has no reply.");
    return policyForPeople(sender.id, [], sender.vouchedBy);
  }
  if (!to) return policy;
  await client.sync();
  const { home, organisations } = await client.profile();
  if (!home) throw new PolysealError("not-enrolled", "This device has not joined an organisation yet.");
  const names = organisations.map(({ name }) => name);
  return policyForPeople(to.join("\n"), names, present(home));
}

export const ADOPT = [
  "--adopt <policy>",
  "keep this policy, though a device that has since been removed chose it; it repeats",
  repeated,
] as const;

export const hintingAtAdopt = (error: unknown): Promise<never> =>
  Promise.reject(
    hasCode(error, "needs-confirmation") ? withHint(error, "If that policy is right, give it to --adopt.") : error,
  );
