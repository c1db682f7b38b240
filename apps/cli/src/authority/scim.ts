import type { Context, Dir } from "./context.ts";

export function addScimCommands({ add, using, terminal }: Context): void {
  add("scim-token <name>", "print a bearer token for a directory, in place of any earlier one of that name").action(
    (name: string, options: Dir) =>
      using(options, async (server, authority) => {
        const settings = {
          url: authority.url + server.SCIM_PATH,
          token: await server.createScimToken(authority, name),
        };
        terminal.note(
          `Give the directory the URL ${settings.url}, and this token. It can grant any flag, and is not shown again.`,
        );
        terminal.result(settings, () => terminal.line(settings.token));
      }),
  );

  add("revoke-scim-token <name>", "shut a directory out; what it granted stays").action(
    async (name: string, options: Dir) => {
      await using(options, (server, authority) => server.revokeScimToken(authority, name));
      terminal.note("The token no longer works.");
    },
  );
}
