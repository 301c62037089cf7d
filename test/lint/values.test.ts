import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeValue } from "../../generator/admission/index.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { lintCrd } from "../../generator/lint/index.ts";
import { integer, list, map, object, rules, string, widget } from "../diff/support.ts";

const kubernetes = new Kubernetes();
const messages = (spec) =>
  lintCrd(widget(spec), { kubernetes }).flatMap(({ code, message }) => (code === "impossible-value" ? message : []));
const pair = (more, a = {}) => object({ a: string(a), b: string() }, more);
const EITHER = { oneOf: [{ required: ["a"] }, { required: ["b"] }] };
const OPEN = { "x-kubernetes-preserve-unknown-fields": true };

test.each([
  [string({ allOf: [{ enum: ["a"] }, { enum: ["b", "c"] }] }), 'each of the enums ["a"] and ["b", "c"]'],
  [pair({ allOf: [{ properties: { a: { enum: ["y"] } } }] }, { enum: ["x"] }), "each of the enums"],
  [string({ enum: ["one", "two"], maxLength: 2 }), "refuse each value of the enum"],
  [integer({ enum: [1, 2], minimum: 3 }), "refuse each value of the enum"],
  [integer({ minimum: 5, allOf: [{ allOf: [{ maximum: 4 }] }] }), "no number is at least 5 and at most 4"],
  [{ type: "number", minimum: 1, maximum: 1, exclusiveMaximum: true }, "at least 1 and below 1"],
  [integer({ minimum: 1, maximum: 2, exclusiveMinimum: true, exclusiveMaximum: true }), "no integer lies between"],
  [integer({ minimum: 1, maximum: 4, multipleOf: 5 }), "no multiple of 5"],
  [integer({ minimum: 9, anyOf: [{ maximum: 1 }, { enum: [2] }] }), "each alternative of its anyOf"],
  [string({ minLength: 3, maxLength: 2, nullable: true }), "no value but null can pass: minLength is 3"],
  [string({ pattern: "^[a-f]{8}$", maxLength: 7 }), "no text of 0 to 7 characters matches"],
  [string({ pattern: '"^a+$"' }), "no text matches"],
  [string({ pattern: "^a", allOf: [{ pattern: "^b" }] }), "no text matches ^a and ^b"],
  [list(string(), { minItems: 2, maxItems: 1 }), "minItems is 2, and maxItems is 1"],
  [list(string({ enum: ["a"] }), { minItems: 2, "x-kubernetes-list-type": "set" }), "enum has only 1"],
  [object({ name: string() }, { required: ["nmae"] }), 'not declared, so it is pruned; did you mean "name"?'],
  [pair({ minProperties: 3 }), "the object declares 2"],
  [pair({ maxProperties: 1, required: ["b"] }, { default: "x" }), "2 fields are required or have a default"],
  [pair({ ...EITHER, required: ["b"] }, { default: "x" }), "no set of fields meets its oneOf; always set"],
  [pair({ required: ["a"], not: { required: ["a"] } }), "no set of fields meets its not"],
  [object({ a: integer({ minimum: 1, maximum: 0 }) }, { required: ["a"] }), "so every spec is refused"],
  [integer({ maximum: 5, ...rules("self > 5") }), "meets the rule 'self > 5'"],
  [integer(rules("self != 7", "self > 5", "self < 6")), "meets the rule 'self > 5' and the rule 'self < 6'"],
  [string({ enum: ["a", "b"], ...rules("self.startsWith('c')") }), "meets the rule"],
  [pair({ required: ["a", "b"], ...rules("has(self.a) != has(self.b)") }), "meets the rule"],
  [pair(rules("has(self.a) || has(self.b)", "!has(self.a)", "!has(self.b)")), "meets the rule"],
])("no value passes %j", (spec, why) => {
  expect(messages(spec)).toEqual([expect.stringContaining(why)]);
});

test.each([
  string({ allOf: [{ enum: ["a", "b"] }, { enum: ["b", "c"] }] }),
  integer({ minimum: 5, maximum: 5, multipleOf: 5 }),
  { type: "number", minimum: 1, maximum: 2, exclusiveMinimum: true, exclusiveMaximum: true },
  { "x-kubernetes-int-or-string": true, minimum: 2, maximum: 1, anyOf: [{ type: "integer" }, { type: "string" }] },
  string({ pattern: "^(ab)+$", minLength: 3, maxLength: 4 }),
  string({ pattern: "^a", allOf: [{ pattern: "b$" }] }),
  string({ pattern: "^[😀]$", maxLength: 1 }),
  pair(EITHER, { default: "x" }),
  pair({ oneOf: ["x", "y"].map((value) => ({ properties: { a: { enum: [value] } } })), required: ["a"] }),
  map(string(), { required: ["any"], minProperties: 5 }),
  object({}, { required: ["any"], ...OPEN }),
  list(object({}, { required: ["any"] }), OPEN),
  object(
    { metadata: { type: "object", required: ["name"] } },
    { required: ["kind"], "x-kubernetes-embedded-resource": true },
  ),
  string({ not: {} }),
  string(rules("false")),
  string({ enum: ["a"], ...rules("self != oldSelf") }),
  string({ enum: ["a"], ...rules("self.nothing()") }),
  string({ enum: ["a"], ...rules("self.nothing()", "self == 'a'") }),
])("nothing is said of %j", (spec) => {
  expect(messages(spec)).toEqual([]);
});

function expectNoFalseAlarm(schemas, values) {
  let alarms = 0;
  const property = fc.property(schemas, (schema) => {
    if (messages(schema).length === 0) return;
    alarms++;
    expect(values.filter((value) => judgeValue(schema, value, { kubernetes }).length === 0)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
  expect(alarms).toBeGreaterThan(10);
}

const some = (keywords) => fc.record(keywords, { requiredKeys: [], noNullPrototype: true });
const few = (items) => fc.array(items, { minLength: 1, maxLength: 2 });

test("an integer that is called impossible has no value", () => {
  const small = fc.integer({ min: -3, max: 3 });
  const bounds = some({
    minimum: small,
    maximum: small,
    exclusiveMinimum: fc.boolean(),
    multipleOf: fc.constantFrom(2, 3),
  });
  const rule = fc.tuple(fc.constantFrom("<", ">=", "==", "!="), small).map(([sign, bound]) => `self ${sign} ${bound}`);
  const schemas = fc
    .tuple(bounds, some({ allOf: few(bounds), oneOf: few(bounds) }), few(rule))
    .map(([own, parts, given]) => integer({ ...own, ...parts, ...rules(...given) }));
  expectNoFalseAlarm(
    schemas,
    Array.from({ length: 25 }, (_, index) => index - 12),
  );
});

test("nor has such an object", () => {
  const required = fc.subarray(["a", "b"]);
  const branch = some({ required, not: fc.record({ required }, { noNullPrototype: true }) });
  const rule = fc.constantFrom("has(self.a) == has(self.b)", "!has(self.a) || self.a == 'x'", "has(self.b)", "true");
  const schemas = fc
    .tuple(
      some({ required, anyOf: few(branch), oneOf: few(branch), maxProperties: fc.nat(2) }),
      few(rule),
      fc.boolean(),
    )
    .map(([own, given, isDefaulted]) => pair({ ...own, ...rules(...given) }, isDefaulted ? { default: "y" } : {}));
  expectNoFalseAlarm(schemas, [{}, { a: "x" }, { b: "x" }, { a: "x", b: "x" }]);
});
