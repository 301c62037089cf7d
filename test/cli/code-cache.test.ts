import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cliPath, crdsmith, tempProject } from "../support/cli.ts";
import { RULES, SPEC, widgetYaml } from "../support/widgets.ts";

function warmed() {
  const TMPDIR = tempProject();
  const run = (env = {}) => {
    const { status, stdout, stderr } = crdsmith(["lint", "-"], { input: widgetYaml(), env: { TMPDIR, ...env } });
    return { status, stdout, stderr };
  };
  const cold = run();
  expect(cold.status).toBe(0);
  const folder = join(TMPDIR, readdirSync(TMPDIR)[0]);
  return { run, cold, TMPDIR, folder, file: join(folder, readdirSync(folder)[0]) };
}

function setAge(file: string, seconds: number) {
  const time = Date.now() / 1000 - seconds;
  utimesSync(file, time, time);
}

test("a cache that fits is used as it is", () => {
  const { run, cold, file } = warmed();
  setAge(file, -60);
  const { ino } = statSync(file);
  expect([run(), statSync(file).ino]).toEqual([cold, ino]);
});

test("another build keeps a cache of its own", () => {
  const { run, folder, file, TMPDIR } = warmed();
  const { ino } = statSync(file);
  const other = join(tempProject(), "crdsmith.mjs");
  writeFileSync(other, readFileSync(cliPath(), "utf8").replace(/(?<=")[\da-f]{64}(?=")/, "another"));
  execFileSync(process.execPath, [other, "lint", "-"], { input: widgetYaml(), env: { TMPDIR } });
  run();
  expect([readdirSync(folder).length, statSync(file).ino]).toEqual([2, ino]);
});

test("a cache that has stood for a while gains the code that another run needs", () => {
  const { run, cold, file, TMPDIR } = warmed();
  const { size } = statSync(file);
  setAge(file, 60);
  const input = widgetYaml({ v1: { ...SPEC, [RULES]: [{ rule: "self.labels.all(k, k.matches('^a+$'))" }] } });
  crdsmith(["lint", "-"], { input, env: { TMPDIR } });
  expect(statSync(file).size).toBeGreaterThan(size * 1.1);
  expect(run()).toEqual(cold);
});

test.each([
  { name: "empty", damage: () => "" },
  { name: "cut short", damage: (bytes) => bytes.subarray(0, 5000) },
  { name: "overwritten in the middle", damage: (bytes) => bytes.fill(7, 2000, 90_000) },
])("a cache that is $name is made anew", ({ damage }) => {
  const { run, cold, file } = warmed();
  const damaged = Buffer.from(damage(readFileSync(file)));
  writeFileSync(file, damaged);
  expect([run(), readFileSync(file).equals(damaged)]).toEqual([cold, false]);
});

test.skipIf(process.platform === "win32")("a folder that others can write to, or none at all, is done without", () => {
  const { run, cold, folder, file } = warmed();
  chmodSync(folder, 0o777);
  writeFileSync(file, "planted");
  expect([run(), readFileSync(file, "utf8")]).toEqual([cold, "planted"]);
  expect(run({ TMPDIR: file })).toEqual(cold);
});
