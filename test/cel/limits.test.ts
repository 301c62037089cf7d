import { expect, test } from "vitest";
import { estimateCost } from "../../generator/cel/cost.ts";
import { STORED } from "../../generator/cel/parse.ts";
import { compile, evaluate } from "./support.ts";

const OVER_BUDGET = "operation cancelled: actual cost limit exceeded";
const TEN = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
const nest = (open: string, core: string, close: string, depth: number) =>
  open.repeat(depth) + core + close.repeat(depth);

test.for([
  { name: "length", given: `'${"a".repeat(99_999)}'`, want: /size: 100001, limit 100000/ },
  { name: "brackets", given: nest("(", "1", ")", 40_000), want: /^expression recursion limit exceeded: 250/ },
  { name: "a chain of sums", given: `1${"+1".repeat(40_000)}`, want: /^max recursion depth exceeded/ },
  { name: "a chain of fields", given: `a${".b".repeat(40_000)}`, want: /^max recursion depth exceeded/ },
  { name: "a chain of macros", given: `a${".all(x,x)".repeat(10_000)}`, want: /^max recursion depth exceeded/ },
  { name: "stray characters", given: "#".repeat(100_000), want: /token recognition error/ },
  { name: "open strings", given: "'''a' ".repeat(16_000), want: /lookahead limit exceeded: 256/ },
  { name: "a doubling expression", given: `optional.of(1)${".optMap(x, x)".repeat(60)}`, want: /too complex/ },
  { name: "a doubling type", given: `[1]${".map(x, {x: x})".repeat(60)}`, want: /too complex/ },
  { name: "macros within logic", given: nest("false || true && ![1].all(x, ", "true", ")", 248), want: /too complex/ },
  { name: "`?` before dyn", given: "[?dyn(optional.of(1))]", want: /cannot compile/ },
  { name: "nested loops", given: nest(`${TEN}.all(x, `, "true", ")", 12), want: OVER_BUDGET },
  {
    name: "a slow term beside a true one",
    given: `${nest(`${TEN}.all(x, `, "true", ")", 9)} || true`,
    want: OVER_BUDGET,
  },
  { name: "a doubling string", given: `['a']${".map(x, x + x)".repeat(60)}`, want: OVER_BUDGET },
  { name: "a doubling list", given: `[[1]]${".map(x, x + x)".repeat(60)}[0].sum()`, want: OVER_BUDGET },
  { name: "a doubling tree", given: `[[1]]${".map(x, [x, x])".repeat(60)}.all(x, x == x)`, want: OVER_BUDGET },
  { name: "a squaring string", given: `['abc']${".map(x, x.replace('', x))".repeat(9)}`, want: OVER_BUDGET },
  { name: "a long range", given: "lists.range(9223372036854775807)", want: "exceeds maximum allowed" },
])("stops at $name", ({ given, want }) => {
  expect(evaluate(given, { kubernetes: STORED.minor }).error).toMatch(want);
});

test("stops at a long range before 1.37 too, which sets it no limit", () => {
  expect(evaluate("lists.range(9223372036854775807)", { kubernetes: 36 }).error).toMatch(OVER_BUDGET);
});

test.for([
  { name: "brackets", given: nest("(", "true", ")", 249) },
  { name: "lists", given: `${nest("[", "1", "]", 249)} != []` },
  { name: "maps", given: `${nest("{1: ", "1", "}", 249)} != {}` },
  { name: "calls within logic", given: nest("false || true && !dyn(", "true", ")", 186) },
  { name: "macros within logic", given: nest("false || true && ![1].exists_one(x, ", "true", ")", 148) },
  { name: "chained macros", given: `[1]${".filter(x, true)".repeat(248)} == [1]` },
  { name: "terms", given: `true${"&&1<2".repeat(5000)}` },
  { name: "items", given: `1 in [${"1,".repeat(20_000)}]` },
  { name: "powers of ten", given: "quantity('1e2000000000').add(1).isGreaterThan(quantity('1e-2000000000'))" },
  { name: "ways to backtrack", given: `!'${"a".repeat(200)}!'.matches('^(a+)+$')` },
])("takes a rule with many $name", ({ given }) => {
  const checked = compile(given);
  expect(checked.ok && estimateCost(checked, () => undefined)).toBeTypeOf("bigint");
  expect(evaluate(given)).toMatchObject({ value: true });
});

test("an estimate stops at the largest uint64", () => {
  const checked = compile("self.all(a, self.all(b, a == b))", { self: { kind: "dyn" } });
  expect(checked.ok && estimateCost(checked, () => undefined)).toBe(2n ** 64n - 1n);
});
