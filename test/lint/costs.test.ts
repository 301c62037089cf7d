import { expect, test } from "vitest";
import { checkCrd } from "../../generator/admission/index.ts";
import { createValidator } from "../../generator/cluster/judge.ts";
import { lintCrds } from "../../generator/commands/lint/crds.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { listCosts } from "../../generator/lint/cost/list.ts";
import { integer, list, map, object, rules, string, widget } from "../diff/support.ts";
import { following, lintText, PAIRWISE, patchesIn, series, widgetWith } from "./support.ts";

const lint = (spec) => lintCrds([widget(spec)]).diagnostics;
const text = (length) => (index) => `${index}`.padStart(length, "a");
const named = object({ name: string({ maxLength: 100 }) }, { required: ["name"] });
const BY_NAME = "self.all(x, self.exists_one(y, x.name == y.name))";
const NAMES = [..."abcdefghijklmn"];
const manyStrings = object(
  Object.fromEntries(NAMES.map((name) => [name, string(rules(`self.matches('^[${"a".repeat(90)}0-9]+$')`))])),
);

test.each([
  { from: "the unbounded list spec;", given: list(integer(), rules(PAIRWISE)), largest: ([size]) => series(size) },
  {
    from: "the list spec (maxItems: 1580);",
    given: list(integer(), { maxItems: 1580, ...rules(PAIRWISE) }),
    largest: ([size]) => series(size),
  },
  {
    from: "the unbounded list spec;",
    given: list(named, rules(BY_NAME)),
    largest: ([size]) => series(size, (index) => ({ name: text(100)(index) })),
  },
  {
    from: 'the unbounded string spec["a.b"][];',
    given: object(
      { "a.b": list(string(), { maxItems: 100 }) },
      { required: ["a.b"], ...rules("self.a__dot__b.all(x, x.matches('^[a0-9]+$'))") },
    ),
    largest: ([length]) => ({ "a.b": series(100, text(length)) }),
  },
  {
    from: "the unbounded map spec;",
    given: map(integer(), rules("self.all(a, self.all(b, a == b || !a.contains(b)))")),
    largest: ([size]) => Object.fromEntries(series(size, (index) => [text(63)(index), 1]) as []),
  },
  {
    from: "the unbounded string spec.",
    given: manyStrings,
    largest: (sizes) =>
      Object.fromEntries(NAMES.slice(-sizes.length).map((name, index) => [name, text(sizes[index])(0)])),
  },
])("a cost hint for $from installs, and holds at run time", ({ from, given, largest }) => {
  const [{ hint }] = lint(given);
  expect(hint).toContain(`the cost comes from ${from}`);
  const cured = following(widget(given), hint);
  const sizes = patchesIn(hint).map(({ set }) => Object.values(set)[0]);
  expect(Math.min(...sizes)).toBeGreaterThan(50);
  expect(checkCrd(cured).causes).toEqual([]);
  expect(createValidator([cured]).validate(widgetWith(largest(sizes))).causes).toEqual([]);
  expect(lintCrds([cured]).diagnostics).toEqual([]);
});

test("a hint keeps a string long enough for a label", () => {
  const values = list(string(), rules("self.all(x, self.exists_one(y, x.startsWith(y) && y.matches('^[a-z]+$')))"));
  const [{ hint }] = lint(list(values, { maxItems: 100 }));
  expect(patchesIn(hint).map(({ set }) => set.maxLength)).toContain(63);
});

test("a hint says so when no bound helps", () => {
  expect(lint(integer(rules({ rule: "true", messageExpression: "'a' + string(self)" })))[0].hint).toMatch(
    /^no bound in the schema/,
  );
});

test.each([
  [list(integer(), rules(PAIRWISE)), "x-kubernetes-list-type: set on spec "],
  [list(string(), rules("self.all(x, self.filter(y, y == x).size() == 1)")), "x-kubernetes-list-type: set on spec "],
  [list(named, rules(BY_NAME)), "x-kubernetes-list-type: map with x-kubernetes-list-map-keys: [name] on spec "],
  [object({ a: list(string()) }, rules("!has(self.a) || self.a.all(x, x.matches('a'))")), "a pattern on spec.a[] "],
  [list({ ...named, required: [] }, rules(BY_NAME)), undefined],
  [list(integer(), rules("self.all(x, self.exists_one(y, x == x))")), undefined],
  [list(string(), rules("self.all(x, x == '' || x.matches('a'))")), undefined],
])("the cheaper form of %j", (given, want) => {
  const { hint } = lint(given).find(({ code }) => code === "rule-cost");
  expect(/Cheaper: (.* )checks/.exec(hint)?.[1]).toBe(want);
});

test.each([
  { given: list(integer(), { maxItems: 600, ...rules(PAIRWISE) }), want: ["run-time-cost"] },
  { given: list(integer(), { maxItems: 550, ...rules(PAIRWISE) }), want: [] },
  { given: list(string({ maxLength: 2000 }), { maxItems: 100, ...rules(PAIRWISE) }), want: ["run-time-cost"] },
  { given: list(string({ maxLength: 2000, pattern: "^.{0,9}$" }), { maxItems: 100, ...rules(PAIRWISE) }), want: [] },
  { given: list(integer({ minimum: 0, maximum: 99 }), { maxItems: 1000, ...rules(PAIRWISE) }), want: [] },
  { given: string(rules("self.matches('^[a-z]+(-[a-z]+)*$')")), want: [] },
])("the run-time limit for $given", ({ given, want }) => {
  expect(lint(given).map(({ code }) => code)).toEqual(want);
});

test.each([
  { given: list(integer(), rules(PAIRWISE)), causes: 3, want: ["spec: the rule is over budget"] },
  { given: manyStrings, causes: 5, want: ["the schema of v1 is over budget"] },
])("text has one error for $causes causes", ({ given, causes, want }) => {
  expect(lint(given).filter(({ severity }) => severity === "error")).toHaveLength(causes);
  expect(lintText(widget(given)).match(/(?<=error: ).* over budget/g)).toEqual(want);
});

test("costs are listed for one evaluation and for all", () => {
  const crd = widget(list(integer(rules("self > 0")), { maxItems: 10, ...rules("size(self) > 1") }));
  const where = { crd: "widgets.example.com", version: "v1" };
  const listed = [
    { ...where, path: "spec[]", rule: "self > 0", cost: 2n, total: 20n },
    { ...where, path: "spec", rule: "size(self) > 1", cost: 3n, total: 3n },
  ];
  expect(listCosts(crd, new Kubernetes())).toEqual([{ ...where, total: 23n, rules: listed }]);
});
