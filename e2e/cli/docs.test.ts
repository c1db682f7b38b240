import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { freePorts, ROOT } from "../support/program.ts";

const read = (path) => readFileSync(join(ROOT, "docs", path), "utf8");

test("every test and vector that the threat model cites exists", () => {
  const page = read("security.md");
  const files = new Map([...page.matchAll(/^\[(\w+)\]: (.+)$/gm)].map(([, name, path]) => [name, read(path)]));
  const cited = [...page.matchAll(/\[([^\]]+)\]\[(\w+)\]/g)];
  const vectors = [...page.matchAll(/`(\w+(?:-\w+)+)`/g)].map(([, name]) => name);
  expect(Math.min(cited.length, vectors.length)).toBeGreaterThan(5);
  expect(cited.filter(([, title, file]) => !files.get(file).includes(title)).map(([link]) => link)).toEqual([]);
  expect(vectors.filter((name) => !existsSync(`${ROOT}packages/envelope/vectors/v1/${name}.pseal.gz`))).toEqual([]);
});

test("the walk through a federation of your own works as it is written", async () => {
  const dir = mkdtempSync(join(tmpdir(), "polyseal-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const port = await freePorts(3);
  const script = [...read("cli.md").matchAll(/```sh\n(.*?)```/gs)]
    .map(([, block]) => block)
    .join("")
    .replace(/\b500(\d)\b/g, (_, n) => port + Number(n));
  const env = {
    ...process.env,
    PATH: `${ROOT}node_modules/.bin:${process.env.PATH}`,
    POLYSEAL_HOME: join(dir, "profile"),
    POLYSEAL_LOG_LEVEL: "silent",
  };
  const shell = spawn("bash", ["-ec", `trap 'kill $(jobs -p); wait' EXIT\n${script}`], { cwd: dir, env });
  const [output, errors, [status]] = await Promise.all([text(shell.stdout), text(shell.stderr), once(shell, "close")]);
  expect([status, output], errors).toEqual([0, expect.stringContaining("results.txt")]);
  expect(readFileSync(join(dir, "copy.txt"), "utf8")).toBe("Interim results\n");
});
