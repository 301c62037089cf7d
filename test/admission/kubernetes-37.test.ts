import { expect, test } from "vitest";
import { findLaterRefusals } from "../../generator/admission/crd/other-versions.ts";
import { checkCrd } from "../../generator/admission/index.ts";
import { parse } from "../../generator/cel/parse.ts";
import { printExpression } from "../../generator/cel/print.ts";
import { createCluster } from "../../generator/cluster/index.ts";
import { createValidator } from "../../generator/cluster/judge.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { evaluate } from "../cel/support.ts";
import { crdWith, crdWithRoot, gizmo, INTEGER, list, map, object, rules, STRING } from "./support.ts";

// No 1.37 server was run. Each row follows the source of apiserver, apiextensions-apiserver, apimachinery or cel-go.

const BOTH = ["1.36", "1.37"];
const SHORT = { ...STRING, maxLength: 9 };
const setOf = (items) => list(items, { maxItems: 4, "x-kubernetes-list-type": "set" });
const NOON = "timestamp('2026-01-01T12:00:00Z')";

test.each([
  ["{'a-b': 1}.`a-b`", /unsupported syntax/, 1n],
  ["has({'a': 1}.`x.io/y`)", /unsupported syntax/, false],
  ["duration(dyn(1)) > duration('0s')", /type conversion error/, /no such overload/],
  ["lists.range(-1).size()", 0n, /size must be non-negative, got -1/],
  ["lists.range(1000001).size()", /cost limit/, /size 1000001 exceeds maximum allowed \(1000000\)/],
  [`${NOON}.getHours('+01:60')`, 14n, /minutes out of range \[0, 59\]: \+01:60/],
  [`${NOON}.getHours('+01:59')`, 13n, 13n],
  ["'ab'.indexOf('', 5)", 5n, 2n],
  ["dyn('ab').lastIndexOf('', -1)", -1n, /index out of range: -1/],
  ["dyn(1).orValue(2)", 1n, /no such overload/],
  ["[1].includes(1)", /undeclared reference/, /undeclared reference/],
])("%s", (source, ...want) => {
  const got = [36, 37].map((kubernetes) => evaluate(source, { kubernetes })).map(({ error, value }) => error ?? value);
  expect(got).toEqual(want.map((one) => (one instanceof RegExp ? expect.stringMatching(one) : one)));
});

test.each([
  [`'${"a".repeat(100)}'.startsWith('a')`, 10, 1],
  [`matches('${"a".repeat(99)}', 'a{1,200}')`, 1, 20],
])("the run-time cost of row %#", (source, ...want) => {
  expect([36, 37].map((kubernetes) => evaluate(source, { kubernetes }).cost)).toEqual(want);
});

test("a name in backticks is printed so", () => {
  const source = "has(self.`a-b`) && self.?`in`.hasValue() && self.plain";
  expect(printExpression(parse(source, new Kubernetes(37)).expr)).toBe(source);
});

const FIELDS = {
  tags: setOf(SHORT),
  numbers: setOf({ type: "number" }),
  waits: list({ ...STRING, format: "duration" }, { maxItems: 4 }),
  pairs: setOf(list(INTEGER, { maxItems: 2 })),
  ports: list(object({ port: INTEGER }, { required: ["port"] }), {
    ...{ maxItems: 4, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port"] },
  }),
};
const VALUES = { tags: ["a", "b"], numbers: [1, 2.5], waits: ["1s"], pairs: [[1]], ports: [{ port: 1 }, { port: 2 }] };
const FAILED = /failed rule/;

test.each([
  ["self.tags == ['a', 'a']", true, FAILED],
  ["self.tags == ['b', 'a'] && self.tags + ['c', 'a'] == ['c', 'b', 'a']", true, true],
  ["self.ports == [self.ports[0], self.ports[0]]", true, FAILED],
  ["self.ports + [self.ports[0]] == [self.ports[1], self.ports[0]]", true, true],
  ["self.numbers == [2.5, 1.0]", FAILED, true],
  ["(self.waits + [duration('2s')])[1] == duration('2s')", /invalid data/, true],
  ["self.pairs == self.pairs", /unhashable/, /only supported on lists of scalar values/],
])("of a schema's lists, %s", (rule, ...want) => {
  const crd = crdWith(object(FIELDS, rules(rule)));
  const got = BOTH.map((kubernetes) => createValidator([crd], { kubernetes }).validate(gizmo(VALUES)).causes[0]);
  expect(got.map((cause) => cause?.message ?? true)).toEqual(
    want.map((one) => one === true || expect.stringMatching(one)),
  );
});

const onName = (properties = {}, maxItems = 16) =>
  crdWithRoot(
    object(
      { ...properties, spec: list({ ...STRING, maxLength: 63 }, { maxItems }) },
      rules("self.spec.all(part, self.metadata.name.contains(part))"),
    ),
  );
const DECLARED = { apiVersion: STRING, kind: STRING, metadata: object({ name: STRING, generateName: STRING }) };

test.each([
  { crd: onName(), want: [false, true] },
  { crd: onName(DECLARED), want: [false, false] },
  { crd: onName({}, 9000), want: [false, false] },
  { crd: onName({ metadata: object({ name: SHORT }) }, 9000), want: [false, true] },
  { crd: crdWith(map(SHORT, { maxProperties: 2, ...rules("has(self.`a-b`)") })), want: [false, true] },
  {
    crd: crdWith(list(STRING, { maxItems: 99, ...rules("self.all(s, matches(s, '^a+b+c+$'))") })),
    want: [true, false],
  },
  { crd: crdWith(object({ n: INTEGER }, rules("duration(self.n) > duration('1s')"))), want: [true, false] },
  { crd: crdWith({ ...INTEGER, ...rules("duration(self + 1) > duration('1s')") }), want: [true, false] },
  { crd: crdWith(object({ n: SHORT }, rules("duration(self.n) > duration('1s')"))), want: [true, true] },
])("CRD %# installs as $want, and a later refusal is foreseen", ({ crd, want }) => {
  expect(BOTH.map((kubernetes) => checkCrd(crd, { kubernetes }).causes.length === 0)).toEqual(want);
  if (want[0]) expect(findLaterRefusals(crd)[0]?.message.split(" ")[1]).toBe(want[1] ? undefined : "1.37");
});

test("`includes` may stay in an installed CRD, and runs", () => {
  const crd = crdWith(list(SHORT, { maxItems: 4, ...rules("self.includes('a') && self[0].includes('a')") }));
  expect(BOTH.map((kubernetes) => checkCrd(crd, { kubernetes, old: crd }).causes.length)).toEqual([1, 0]);
  const { validate } = createValidator([crd], { kubernetes: "1.37" });
  expect([["a"], ["ab"]].map((value) => validate(gizmo(value)).ok)).toEqual([true, false]);
});

test("a set of lists draws a warning when it first comes", () => {
  const request = { object: crdWith(FIELDS.pairs) };
  expect(createCluster({ kubernetes: "1.36" }).send({ ...request, verb: "create" }).warnings).toEqual([]);
  const cluster = createCluster({ kubernetes: "1.37" });
  expect(cluster.send({ ...request, verb: "create" }).warnings).toEqual([expect.stringContaining('of type "array"')]);
  expect(cluster.send({ ...request, verb: "replace" })).toMatchObject({ code: 200, warnings: [] });
});

test("a cause in metadata names its entry", () => {
  const crd = crdWith({
    type: "object",
    "x-kubernetes-embedded-resource": true,
    "x-kubernetes-preserve-unknown-fields": true,
  });
  const ownerReferences = [{ apiVersion: "a/b/c", kind: "Pod", name: "p" }];
  const metadata = { ownerReferences, managedFields: [{ manager: "m" }, { operation: "Patch" }] };
  const { causes } = createValidator([crd], { kubernetes: "1.37" }).validate(
    gizmo({ apiVersion: "v1", kind: "Pod", metadata }),
  );
  expect(causes.map(({ field, message }) => `${field}: ${message}`)).toEqual([
    'spec.metadata.ownerReferences[0].apiVersion: Invalid value: "a/b/c": must be <group>/<version> or <version>',
    "spec.metadata.ownerReferences[0].uid: Required value: must not be empty",
    "spec.metadata.managedFields[0].operation: Required value: must not be empty",
    'spec.metadata.managedFields[1].operation: Unsupported value: "Patch": supported values: "Apply", "Update"',
  ]);
});
