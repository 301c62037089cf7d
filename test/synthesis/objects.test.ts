import { expect, test } from "vitest";
import { compileRegex } from "../../generator/cel/regex.ts";
import { valueAt } from "../../generator/common/json.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { formatPath, parseSchemaPath } from "../../generator/crd/path.ts";
import { schemaNodes } from "../../generator/crd/walk.ts";
import { objectBuilder } from "../../generator/synthesis/objects.ts";
import { createPatternSampler } from "../../generator/synthesis/patterns.ts";
import { acceptor, crdOf, integer, list, map, object, rules, string, versionOf, widget } from "../diff/support.ts";

const builderOf = (crd) => objectBuilder(new CrdModel(crd).version("v1"));
const needing = (properties, more = {}) => object(properties, { required: Object.keys(properties), ...more });
const FORMATS =
  "bsonobjectid byte cidr creditcard date date-time duration email hexcolor hostname ipv4 ipv6 isbn isbn10 isbn13 mac rgbcolor ssn uri uuid uuid3 uuid4 uuid5";
const requirement = object(
  { key: string(), operator: string({ enum: ["In", "Exists"] }), values: list(string()) },
  { required: ["key", "operator"] },
);
const REQUIREMENTS = list(requirement, rules("self.all(x, x.operator == 'In' ? x.values.size() != 0 : true)"));

test.each(
  Object.entries({
    formats: needing(Object.fromEntries(FORMATS.split(" ").map((format) => [format, string({ format })]))),
    bounds: needing({
      a: integer({ minimum: 10, exclusiveMinimum: true, multipleOf: 7 }),
      b: { type: "number", minimum: 0, maximum: 0.1, exclusiveMinimum: true, exclusiveMaximum: true },
      c: string({ minLength: 30, pattern: "^x(-[0-9]{2})+$" }),
      d: map(integer({ maximum: -5 }), { minProperties: 3 }),
    }),
    "distinct items": needing({
      set: list(string({ pattern: "^[a-c]+$" }), { minItems: 40, "x-kubernetes-list-type": "set" }),
      keyed: list(needing({ port: integer() }), {
        minItems: 3,
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["port"],
      }),
    }),
    oneOf: object({ a: string(), b: string() }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
    "embedded resource": needing({
      inner: object({}, { "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true }),
    }),
    "values for an operator": REQUIREMENTS,
    "one of two fields": object({ role: string(), profile: string() }, rules("has(self.role) != has(self.profile)")),
    "a tagged union": object(
      { type: string({ enum: ["A", "B"] }), a: needing({ n: integer() }), b: string() },
      { required: ["type"], ...rules("has(self.a) == (self.type == 'A')", "has(self.b) == (self.type == 'B')") },
    ),
    "fields that depend on each other": object(
      { low: integer(), high: integer() },
      rules("!has(self.low) || has(self.high) && self.low + 1 <= self.high"),
    ),
    "items that must be there": list(
      needing({ name: string() }),
      rules("['x', 'y'].all(n, self.exists(i, i.name == n))", "self.exists(i, i.name == 'z')"),
    ),
    "keys from a list": map(string(), rules("self.all(k, k in ['cpu', 'memory'])")),
    "text in parts": string(rules("self.split('@')[0] in ['al2', 'rocket']", "self.matches('^[a-z0-9]+@.+$')")),
    "awkward names": needing(JSON.parse('{"__proto__": {"type": "integer"}, "constructor": {"type": "string"}}')),
  }),
)("every node is reached with a valid object: %s", (_, spec) => {
  const crd = widget(spec);
  const [builder, accepts] = [builderOf(crd), acceptor(crd)];
  const missed = schemaNodes(object({ spec })).filter(({ path }) => {
    const placed = builder.withSample(path);
    return !accepts({ witness: placed.object }) || valueAt(placed.object, placed.at) === undefined;
  });
  expect(missed.map(({ path }) => formatPath(path))).toEqual([]);
});

test("the value stays, valid or not, and the rest is repaired around it", () => {
  const builder = builderOf(widget(REQUIREMENTS));
  const spec = (path, value) => builder.withValue(parseSchemaPath(path), value).object.spec;
  expect(spec("spec[].key", "k")).toEqual([{ key: "k", operator: "In", values: ["a"] }]);
  expect(spec("spec[].values", [])).toEqual([{ key: "a", operator: "Exists", values: [] }]);
  expect(spec("spec[].operator", "Wrong")).toEqual([{ key: "a", operator: "Wrong" }]);
  expect(builder.withValue(parseSchemaPath("spec.missing"), 1)).toBeUndefined();
});

test("an object has the name and namespace that it needs, and is the caller's to change", () => {
  const crd = crdOf([versionOf(object({}, rules("self.metadata.name == 'cluster'")))], { scope: "Namespaced" });
  const builder = builderOf(crd);
  builder.withSample([]).object.metadata.name = "changed";
  expect(builder.withSample([]).object).toEqual({
    apiVersion: "example.com/v1",
    kind: "Widget",
    metadata: { name: "cluster", namespace: "default" },
  });
});

test("the search ends where nothing is valid", () => {
  const placed = builderOf(
    widget(needing({ a: integer(), b: integer() }, rules("self.a < self.b", "self.b < self.a"))),
  ).withValue(parseSchemaPath("spec.a"), 3);
  expect(placed.object.spec.a).toBe(3);
});

test.each([
  ["^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$", 253],
  ["^(([0-9]+(s|m|h))+|Never)$", 5],
  ["^\\d{3}-[[:upper:]]{2,}\\x41\\Q.*\\E$", 12],
  ["(?i)^(?:ab|[^a-z\\]])+(?P<end>\\pL)$", 7],
  ["ami-", 10],
  ["^[α-ω]+$", 2],
])("samples match %s", (pattern, length) => {
  const patternSample = createPatternSampler();
  const samples = [0, 1, 77].map((variant) => patternSample(pattern, length, variant));
  expect(samples.filter((sample) => !compileRegex(pattern).test(sample))).toEqual([]);
  expect(samples[0]).toHaveLength(length);
});
