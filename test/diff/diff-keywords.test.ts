import { describe, expect, test } from "vitest";
import { changesBetween, expectEvidenceToHold, integer, list, map, object, rules, string, widget } from "./support.ts";

const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
const INT_OR_STRING = { "x-kubernetes-int-or-string": true, anyOf: [{ type: "integer" }, { type: "string" }] };
const listType = (type, ...keys) => ({
  "x-kubernetes-list-type": type,
  ...(keys.length > 0 && { "x-kubernetes-list-map-keys": keys }),
});
const port = object({ name: string(), port: integer() }, { required: ["name", "port"] });
const pair = (more = {}, a = string(), b = string()) => object({ a, b }, more);

function changesOf(before, after) {
  const [old, next] = [widget(before), widget(after)];
  const changes = changesBetween([old], [next]);
  expectEvidenceToHold(changes, old, next);
  expect(changes.filter(({ effect, history }) => effect === "breaking" && !history)).toEqual([]);
  return changes;
}

describe("a field's keywords, one way and back", () => {
  const cases = {
    "maxLength lowered": [string({ maxLength: 9 }), string({ maxLength: 5 }), "breaking", "compatible"],
    "maxLength under a pattern": [
      string({ pattern: "^x(-[0-9]{3})+$" }),
      string({ pattern: "^x(-[0-9]{3})+$", maxLength: 20 }),
      "breaking",
      "compatible",
    ],
    "maxLength that the pattern implies": [
      string({ pattern: "^a{1,3}$" }),
      string({ pattern: "^a{1,3}$", maxLength: 3 }),
      "compatible",
      "compatible",
    ],
    "maxLength that the enum implies": [
      string({ enum: ["ab"] }),
      string({ enum: ["ab"], maxLength: 2 }),
      "compatible",
      "compatible",
    ],
    "maxLength on a list": [list(string()), list(string(), { maxLength: 1 }), "compatible", "compatible"],
    "minLength added": [string(), string({ minLength: 1 }), "breaking", "compatible"],
    "minLength of zero": [string(), string({ minLength: 0 }), "compatible", "compatible"],
    "minimum raised": [integer({ minimum: 1 }), integer({ minimum: 2 }), "breaking", "compatible"],
    "maximum made exclusive": [
      integer({ maximum: 9 }),
      integer({ maximum: 9, exclusiveMaximum: true }),
      "breaking",
      "compatible",
    ],
    "the same integers": [
      integer({ minimum: 0, exclusiveMinimum: true }),
      integer({ minimum: 1 }),
      "compatible",
      "compatible",
    ],
    "a fraction of a bound": [
      { type: "number", maximum: 1.5 },
      { type: "number", maximum: 1.25 },
      "breaking",
      "compatible",
    ],
    "multipleOf doubled": [integer({ multipleOf: 5 }), integer({ multipleOf: 10 }), "breaking", "compatible"],
    "maxItems of a set": [
      list(string(), { ...listType("set"), maxItems: 64 }),
      list(string(), { ...listType("set"), maxItems: 40 }),
      "breaking",
      "compatible",
    ],
    "maxItems of a map list": [
      list(port, listType("map", "name")),
      list(port, { ...listType("map", "name"), maxItems: 30 }),
      "breaking",
      "compatible",
    ],
    "minItems added": [list(string()), list(string(), { minItems: 1 }), "breaking", "compatible"],
    "maxProperties added": [map(string()), map(string(), { maxProperties: 3 }), "breaking", "compatible"],
    "enum shortened": [string({ enum: ["a", "b"] }), string({ enum: ["a"] }), "breaking", "compatible"],
    "enum added": [string(), string({ enum: ["a"] }), "breaking", "compatible"],
    "pattern narrowed": [string({ pattern: "^[a-z_]+$" }), string({ pattern: "^[a-z]+$" }), "breaking", "compatible"],
    "pattern narrowed by one word": [
      string({ pattern: "^[a-z]{4}$" }),
      string({ pattern: "^([a-y][a-z]{3}|z[a-y][a-z]{2})$" }),
      "breaking",
      "compatible",
    ],
    "pattern rewritten": [
      string({ pattern: "^[0-9]+$" }),
      string({ pattern: "^\\d\\d*$" }),
      "compatible",
      "compatible",
    ],
    "format added": [string(), string({ format: "date-time" }), "breaking", "compatible"],
    "format that nothing checks": [string(), string({ format: "colour" }), "compatible", "compatible"],
    "format of a number": [integer({ format: "int64" }), integer({ format: "int32" }), "compatible", "compatible"],
    "type replaced": [string(), integer(), "breaking", "breaking"],
    "list for a string": [string(), list(string()), "breaking", "breaking"],
    "number to integer": [{ type: "number" }, integer(), "breaking", "compatible"],
    "default changed": [string({ default: "a" }), string({ default: "b" }), "breaking", "breaking"],
    "default added": [string(), string({ default: "b" }), "compatible", "breaking"],
    "nullable dropped": [string({ nullable: true }), string(), "breaking", "compatible"],
    "nullable items": [list(string({ nullable: true })), list(string()), "breaking", "compatible"],
    "nullable beside an enum": [
      string({ enum: ["a"] }),
      string({ enum: ["a"], nullable: true }),
      "breaking",
      "compatible",
    ],
    "list made a set": [list(string()), list(string(), listType("set")), "breaking", "breaking"],
    "list made a map": [list(port), list(port, listType("map", "name")), "breaking", "breaking"],
    "a map key fewer": [
      list(port, listType("map", "name", "port")),
      list(port, listType("map", "name")),
      "breaking",
      "breaking",
    ],
    "a set whose order now counts": [
      list(string(), { ...listType("set"), ...rules("self == oldSelf") }),
      list(string(), rules("self == oldSelf")),
      "breaking",
      "breaking",
    ],
    "unknown fields pruned": [object({}, PRESERVE), object({}), "breaking", "compatible"],
    "values closed": [map(string()), { type: "object" }, "breaking", "compatible"],
    "values narrowed": [map(string()), map(string({ maxLength: 2 })), "breaking", "compatible"],
    "oneOf added": [pair(), pair({ oneOf: [{ required: ["a"] }, { required: ["b"] }] }), "breaking", "compatible"],
    "anyOf made shorter": [
      pair({ anyOf: [{ required: ["a"] }, { required: ["b"] }] }),
      pair({ anyOf: [{ required: ["a"] }] }),
      "breaking",
      "compatible",
    ],
    "not added": [pair(), pair({ not: { required: ["a", "b"] } }), "breaking", "compatible"],
    "int-or-string to string": [INT_OR_STRING, string(), "breaking", "compatible"],
    "embedded resource": [
      object({}, PRESERVE),
      object({}, { ...PRESERVE, "x-kubernetes-embedded-resource": true }),
      "breaking",
      "unknown",
    ],
    description: [string({ description: "a" }), string({ description: "b" }), "compatible", "compatible"],
    "a keyword that no check knows": [string(), string({ "x-new": 1 }), "unknown", "unknown"],
  };
  test.each(Object.entries(cases))("%s", (_, [before, after, forth, back]) => {
    const effects = (from, to) => changesOf(object({ x: from }), object({ x: to })).map(({ effect }) => effect);
    expect([effects(before, after), effects(after, before)]).toEqual([[forth], [back]]);
  });
});

describe("an object's fields", () => {
  const one = (more = {}) => object({ a: string() }, more);
  const defaulted = string({ default: "x" });
  const cases = {
    "optional field added": [one(), pair(), ["compatible spec.b"]],
    "field removed": [pair(), one(), ["breaking spec.b"]],
    "required field removed": [pair({ required: ["b"] }), one(), ["breaking spec.b"]],
    "required field added": [one(), pair({ required: ["b"] }), ["breaking spec.b"]],
    "field made required": [pair(), pair({ required: ["b"] }), ["breaking spec.b"]],
    "field made optional": [pair({ required: ["b"] }), pair(), ["compatible spec.b"]],
    "required, with a default": [
      pair({}, string(), defaulted),
      pair({ required: ["b"] }, string(), defaulted),
      ["compatible spec.b"],
    ],
    "required by a rule before": [
      pair(rules("has(self.b)")),
      pair({ ...rules("has(self.b)"), required: ["b"] }),
      ["compatible spec.b"],
    ],
    "default of a required field dropped": [
      pair({ required: ["b"] }, string(), defaulted),
      pair({ required: ["b"] }),
      ["breaking spec.b"],
    ],
    "default that a rule refuses": [
      pair(rules("!has(self.a) || !has(self.b)")),
      pair(rules("!has(self.a) || !has(self.b)"), string(), defaulted),
      ["breaking spec.b"],
    ],
    "field added with a default": [
      one(rules("self == oldSelf")),
      pair(rules("self == oldSelf"), string(), defaulted),
      ["compatible spec.b"],
    ],
    "a default that fills the object": [
      one({ maxProperties: 1 }),
      pair({ maxProperties: 1 }, string(), defaulted),
      ["breaking spec.b"],
    ],
    "field added under preserved fields": [one(PRESERVE), pair(PRESERVE), ["breaking spec.b"]],
    "field added under a preserving list": [list(one(), PRESERVE), list(pair(), PRESERVE), ["breaking spec[].b"]],
    "field removed under preserved fields": [pair(PRESERVE), one(PRESERVE), ["compatible spec.b"]],
    "map turned into fields": [map(string()), one(), ["breaking spec.a", "breaking spec"]],
    "a null that a rule takes for absent": [
      pair(rules("!has(self.b) || self.b != ''"), string(), string()),
      pair(rules("!has(self.b) || self.b != ''"), string(), string({ nullable: true })),
      ["compatible spec.b"],
    ],
    "awkward names": [
      object(JSON.parse('{"__proto__": {"type": "string"}, "a.b": {"type": "string"}}')),
      object({ constructor: string() }),
      ["breaking spec.__proto__", 'breaking spec["a.b"]', "compatible spec.constructor"],
    ],
    "order and layout": [
      pair({ required: ["a", "b"], description: "one two" }, string({ enum: ["x", "y"] })),
      object(
        { b: string({ nullable: false }), a: string({ enum: ["y", "x"] }) },
        { required: ["b", "a"], description: "one\ntwo\n" },
      ),
      [],
    ],
  };
  test.each(Object.entries(cases))("%s", (_, [before, after, want]) => {
    expect(changesOf(before, after).map(({ effect, path }) => `${effect} ${path}`)).toEqual(want);
  });
});
