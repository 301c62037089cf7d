import { execFileSync, spawn } from "node:child_process";
import { lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { crdsmith } from "../support/cli.ts";
import { domainOf, KEY_TARGET, project, TO_OUT } from "../support/widgets.ts";

function withPipe(name: string) {
  const { dir: cwd } = project(TO_OUT + KEY_TARGET + domainOf("a"));
  mkdirSync(join(cwd, "out"));
  execFileSync("mkfifo", [name], { cwd });
  return cwd;
}

describe.skipIf(process.platform === "win32")("a pipe", () => {
  test.each([
    { at: "lcov.info", args: "test --lcov lcov.info" },
    { at: "out/w.yaml", args: "generate --force" },
    { at: "crds/p.yaml", args: "generate" },
  ])("at $at is refused by `$args`, and stays", ({ at, args }) => {
    const cwd = withPipe(at);
    const { status, stderr } = crdsmith(args.split(" "), { cwd });
    expect([status, stderr]).toEqual([2, expect.stringMatching(`${at}.*not a regular file`)]);
    expect(lstatSync(join(cwd, at)).isFIFO()).toBe(true);
  });

  test("behind a link in an input folder is refused", () => {
    const cwd = withPipe("pipe");
    symlinkSync("../pipe", join(cwd, "crds/p.yaml"));
    expect(crdsmith(["generate"], { cwd }).stderr).toContain("not a regular file");
  });

  test.each([
    { writer: "cat crds/w.yaml", want: 0, said: "" },
    { writer: "yes", want: 2, said: "larger than the limit" },
  ])("that is named is read up to the limit: $writer", ({ writer, want, said }) => {
    const cwd = withPipe("pipe");
    const child = spawn("sh", ["-c", `exec ${writer} > pipe`], { cwd, stdio: "ignore" });
    const { status, stderr } = crdsmith(["lint", "pipe"], { cwd });
    child.kill();
    expect([status, stderr]).toEqual([want, expect.stringContaining(said)]);
  });
});
