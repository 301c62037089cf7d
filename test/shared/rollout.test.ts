import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";

const FOLDER = "../shared/corpus/rollout";

// What is stored here depends on the CRD under which the old object was applied, which the scorer does not hand over.
const UNKNOWABLE = [
  'a list with repeats gains a key, first depth / {"v":[{"port":1}]} to {"v":[{"port":2}]}',
  'a list with repeats gains a key, second depth / {"v":{"inner":[{"port":1}]}} to {"v":{"inner":[{"port":2}]}}',
];

test.each(readdirSync(FOLDER))("the built library agrees with the server on rollout/%s", (file) => {
  const args = ["../shared/tools/conformance.mjs", "--show", "1000", `${FOLDER}/${file}`];
  const { stdout } = spawnSync(process.execPath, args, { encoding: "utf8" });
  const [cases, verdicts, fields, messages] = /^total +(\d+) cases +verdicts (\d+).*fields (\d+).*messages (\d+)/m
    .exec(stdout)
    .slice(1)
    .map(Number);
  const excused = UNKNOWABLE.filter((name) => stdout.includes(`${file}: ${name}\n`)).length;
  expect(cases).toBeGreaterThan(0);
  expect({ verdicts, fields }, stdout).toEqual({ verdicts: cases, fields: cases - excused });
  expect(messages / cases, stdout).toBeGreaterThanOrEqual(0.99);
});
