import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { program } from "../support/programs.ts";

test("the workflows in the docs pass actionlint", () => {
  const workflows = [...readFileSync("docs/ci.md", "utf8").matchAll(/```yaml\n(name:.*?)```/gs)];
  expect(workflows).toHaveLength(2);
  for (const [, input] of workflows) {
    const result = spawnSync(program("actionlint"), ["-"], { input, encoding: "utf8" });
    expect(result).toMatchObject({ status: 0, stdout: "" });
  }
});
