import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { adminRoutes, call } from "@polyseal/protocol";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { expect, onTestFinished, test } from "vitest";
import { enrolled, newDevice, startAuthority } from "../authority.fixture.ts";
import { invite, listDevices, mailInvitation, setMail } from "../index.ts";

const PASSWORD = "correct horse";

async function startMailServer(options) {
  const [received, passwords] = [[], []];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth({ username, password }, _session, done) {
      passwords.push(password);
      done(password === PASSWORD ? null : new Error(`Not ${password}`), { user: username });
    },
    onRcptTo: ({ address }, _session, done) =>
      done(address.startsWith("nobody@") ? new Error("No such mailbox") : null),
    async onData(stream, { envelope }, done) {
      received.push({ to: envelope.rcptTo.map(({ address }) => address), text: (await simpleParser(stream)).text });
      done();
    },
    ...options,
  }).on("error", () => undefined);
  const listener = server.listen(0, "127.0.0.1");
  await once(listener, "listening");
  onTestFinished(() => listener.close());
  const { port } = listener.address();
  return {
    received,
    passwords,
    mail: { host: "127.0.0.1", port, security: "none", user: "polyseal", from: "keys@h.example" },
  };
}

test("an invitation is mailed to its own address alone, and no secret is kept, shown or logged", async () => {
  const [h, { mail, received }] = [await startAuthority(), await startMailServer()];
  await invite(h, "admin@h.example", { admin: true });
  const { session } = await enrolled(h, "admin@h.example");
  const as = (name, input) => call(h.url, adminRoutes[name], input, session);
  await as("setMail", { mail, secret: PASSWORD });
  await as("setMail", { mail: { ...mail, from: "polyseal@h.example" }, secret: null });
  await as("mailInvitation", { id: "O'Neil+x@h.example" });
  await expect(as("mailInvitation", { id: "a@h.example\r\nBcc: b@h.example" })).rejects.toThrow("not an e-mail");
  await expect(as("mailInvitation", { id: "nobody@h.example" })).rejects.toThrow("No such mailbox");

  expect(received.map(({ to }) => to)).toEqual([["o'neil+x@h.example"]]);
  const [link] = /^http\S+$/m.exec(received[0].text);
  await (await newDevice(h)).enrol(link);
  expect(await listDevices(h, "o'neil+x@h.example")).toHaveLength(1);
  const shown = Buffer.from(JSON.stringify([await as("settings", {}), await as("audit", { search: "" })]));
  const all = Buffer.concat([shown, ...readdirSync(h.dir).map((name) => readFileSync(join(h.dir, name)))]);
  expect(["polyseal@h.example", PASSWORD, link.split("#")[1]].map((text) => all.includes(text))).toEqual([
    true,
    false,
    false,
  ]);
});

test("the password goes to no other server, and nothing goes out without the promised TLS", async () => {
  const h = await startAuthority();
  const [first, other, untrusted] = [
    await startMailServer(),
    await startMailServer(),
    await startMailServer({ disabledCommands: [] }),
  ];
  await expect(mailInvitation(h, "ana@h.example")).rejects.toThrow("No mail server is set");
  await expect(setMail(h, first.mail, "guess")).rejects.toThrow(/refused the user name or password\.$/);
  await setMail(h, first.mail, PASSWORD);
  await expect(setMail(h, other.mail)).rejects.toThrow("secret again");
  await expect(setMail(h, { ...other.mail, security: "starttls" }, PASSWORD)).rejects.toThrow("STARTTLS");
  await expect(setMail(h, { ...untrusted.mail, security: "starttls" }, PASSWORD)).rejects.toThrow("certificate");
  await expect(setMail(h, { ...other.mail, host: "mail.h.example" }, PASSWORD)).rejects.toThrow("needs TLS");
  expect([other.passwords, untrusted.passwords]).toEqual([[], []]);
});
