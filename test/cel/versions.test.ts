import { expect, test } from "vitest";
import { STORED } from "../../generator/cel/parse.ts";
import { evaluate } from "./support.ts";

test.for([
  { given: "isIP('::1') && isCIDR('::/0')", since: 31 },
  { given: "!format.uuid().validate('550e8400-e29b-41d4-a716-446655440000').hasValue()", since: 32 },
  { given: "[5].all(i, v, v > i)", since: 33 },
  { given: "[5].first().hasValue()", since: 33 },
  { given: "isSemver('v1', true)", since: 34 },
  { given: "[3, 1, 2].sort() == [1, 2, 3] && ['bb', 'a'].sortBy(x, x.size()) == ['a', 'bb']", since: 35 },
  { given: "[1, 2, 3].slice(1, 3).reverse() == [3, 2] && [1, 2, 1].distinct() == [1, 2]", since: 35 },
  { given: "[[[1]], [[2]]].flatten() == [[1], [2]] && [[[1]]].flatten(2) == [1]", since: 35 },
  { given: "lists.range(3) == [0, 1, 2] && lists.range(-1) == []", since: 35 },
])("$given is known from $since", ({ given, since }) => {
  expect(evaluate(given, { kubernetes: since - 1 }).error).toMatch(/^undeclared reference/);
  expect(evaluate(given, { kubernetes: since }).value).toBe(true);
});

test.for([
  { given: "'%d'.format([1.0])", until: 30, before: "run", after: "compile" },
  { given: "optional.of(1).optMap(x, x).optMap(x, x)", until: 31, before: "compile", after: "run" },
])("$given gets as far as $before until 1.$until", ({ given, until, before, after }) => {
  expect([until, until + 1].map((kubernetes) => evaluate(given, { kubernetes }).stage)).toEqual([before, after]);
});

test("only 1.31 cannot compile a computed format string", () => {
  const stages = [30, 31, 32].map((kubernetes) => evaluate("('%' + 'd').format([1])", { kubernetes }).stage);
  expect(stages).toEqual(["run", "compile", "run"]);
});

test.for([
  { given: "[1].slice(-1, 1)", want: "cannot slice(-1, 1), negative indexes not supported" },
  { given: "[1].slice(0, 2)", want: "cannot slice(0, 2), list is length 1" },
  { given: "[[1]].flatten(-1)", want: "level must be non-negative" },
  { given: "[dyn(1), dyn('a')].sort()", want: "list elements must have the same type" },
  { given: "dyn([[1]]).sort()", want: "list elements must be comparable" },
])("the list extension refuses $given", ({ given, want }) => {
  expect(evaluate(given, { kubernetes: STORED.minor }).error).toBe(want);
});
