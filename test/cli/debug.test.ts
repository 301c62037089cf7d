import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cliPath, crdsmith, tempProject } from "../support/cli.ts";

test("CRDSMITH_DEBUG shows the source files and lines of a failure", () => {
  const cwd = tempProject({ "fault.cjs": 'process.cwd = () => { throw new Error("planted"); };' });
  const run = (CRDSMITH_DEBUG) =>
    crdsmith(["lint", "crds"], { cwd, env: { CRDSMITH_DEBUG, NODE_OPTIONS: `--require "${cwd}/fault.cjs"` } }).stderr;
  expect(run("")).toMatch(/unexpected failure: Error: planted \[internal\]/);
  const frames = [...run("1").matchAll(/([^\s(]*generator\S*\.ts):(\d+):(\d+)/g)];
  const calls = frames.map(([, file, line, column]) =>
    readFileSync(file, "utf8")
      .split("\n")
      [line - 1].slice(column - 1),
  );
  expect(calls).toContainEqual(expect.stringMatching(/^lint\(/));
});

test("the file is ASCII, which Node reads fastest", () => {
  expect(readFileSync(cliPath()).findIndex((byte) => byte > 127)).toBe(-1);
});

test("the file runs without its map", () => {
  const copy = join(tempProject(), "copy.mjs");
  copyFileSync(cliPath(), copy);
  const options = { env: { ...process.env, CRDSMITH_DEBUG: "1" }, encoding: "utf8" } as const;
  expect(execFileSync(process.execPath, [copy, "--version"], options)).toMatch(/^\d+\.\d+\.\d+/);
});
