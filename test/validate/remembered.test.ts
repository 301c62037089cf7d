import { expect, test } from "vitest";
import { createJudge } from "../../generator/cluster/judge.ts";
import { RULES, widgetCrd } from "../support/widgets.ts";

const judgeOf = (rule: string) => {
  const item = { type: "string", [RULES]: [{ rule }] };
  const { judge } = createJudge([widgetCrd({ v1: { type: "array", items: item } })]);
  return (spec: string[], options = {}) =>
    judge({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec }, options).causes;
};

test("a string that repeats fails each time, and is still reported to onRule", () => {
  const judge = judgeOf("self != 'bad'");
  expect(judge(["ok", "bad", "ok", "bad"]).map(({ field }) => field)).toEqual(["spec[1]", "spec[3]"]);
  const results = [];
  judge(["ok", "ok"], { onRule: ({ result }) => results.push(result) });
  expect(results).toEqual(["passed", "passed"]);
});

test("a string that repeats uses up the budget where a full run does", () => {
  const judge = judgeOf(`!self.matches('${"b".repeat(4000)}')`);
  const spec = Array(2000).fill("a".repeat(100));
  const causes = judge(spec);
  expect(causes).toMatchObject([{ message: expect.stringContaining("running out of cost budget") }]);
  expect(causes).toEqual(judge(spec, { onRule: () => {} }));
});
