import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ANSWERS, designedHistories } from "./designed-histories.ts";
import { firstDifference } from "./support.ts";

const recorded = readFileSync(ANSWERS, "utf8")
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line));

test.each(designedHistories())("the cluster answers as a server did: $name", (history) => {
  const { kubernetes, answers } = recorded.find(({ name }) => name === history.name);
  expect(answers).toHaveLength(history.steps.length);
  expect(firstDifference({ ...history, kubernetes, answers })).toBeUndefined();
});
