import { describe, expect, test } from "vitest";
import { checkCrd, findCrdCauses, LATEST_MINOR, OLDEST_MINOR } from "../../generator/admission/index.ts";
import { valueAt } from "../../generator/common/json.ts";
import { parseSchemaPath, schemaAt } from "../../generator/schema/path.ts";
import { crdWith, crdWithRoot, INTEGER, list, map, object, ROOT_PATH, rules, SPEC_PATH, STRING } from "./support.ts";

const RULE = [...SPEC_PATH, "x-kubernetes-validations", 0];
const VERSION = ["spec", "versions", 0];
const withSpec = (fields) => ({ ...crdWith(STRING), spec: { ...crdWith(STRING).spec, ...fields } });

test.each([
  { given: 5, code: "malformed-crd", path: [] },
  { given: crdWith({ ...STRING, maxLength: "1" }), code: "malformed-crd", path: [...SPEC_PATH, "maxLength"] },
  { given: { ...crdWith(STRING), metadata: { name: "a.b" } }, code: "invalid-metadata", path: ["metadata", "name"] },
  { given: withSpec({ scope: "World" }), code: "invalid-names", path: ["spec", "scope"] },
  {
    given: crdWith(STRING, { deprecationWarning: "a" }),
    code: "invalid-versions",
    path: [...VERSION, "deprecationWarning"],
  },
  {
    given: withSpec({ conversion: { strategy: "None", webhook: { clientConfig: {} } } }),
    code: "invalid-conversion",
    path: ["spec", "conversion", "webhook", "clientConfig"],
  },
  {
    given: crdWith(STRING, { subresources: { scale: { specReplicasPath: "a", statusReplicasPath: ".status.a" } } }),
    code: "invalid-subresource",
    path: [...VERSION, "subresources", "scale", "specReplicasPath"],
  },
  {
    given: crdWith(STRING, { additionalPrinterColumns: [{ name: "a", type: "string", jsonPath: "a" }] }),
    code: "invalid-column",
    path: [...VERSION, "additionalPrinterColumns", 0, "jsonPath"],
  },
  {
    given: crdWith(STRING, { selectableFields: [{ jsonPath: ".a" }] }),
    code: "invalid-selectable-field",
    path: [...VERSION, "selectableFields", 0, "jsonPath"],
  },
  { given: crdWith({ ...STRING, $schema: "a" }), code: "invalid-schema", path: [...SPEC_PATH, "$schema"] },
  {
    given: crdWithRoot(object({}, { not: { properties: { a: {} } } })),
    code: "invalid-schema",
    path: [...ROOT_PATH, "not", "properties", "a"],
  },
  {
    given: crdWith(map(INTEGER, { default: { "a.b": "" } })),
    code: "invalid-default",
    path: [...SPEC_PATH, "default", "a.b"],
  },
  {
    given: crdWith({ ...STRING, ...rules({ rule: "true", reason: "a" }) }),
    code: "invalid-rule",
    path: [...RULE, "reason"],
  },
  { given: crdWith({ ...STRING, ...rules("self > 1") }), code: "rule-compile", path: [...RULE, "rule"] },
])("$code at $path", ({ given, code, path }) => {
  expect(findCrdCauses(given)).toMatchObject([{ code, path }]);
  expect(valueAt(given, path)).toBeDefined();
});

test("a problem of a rule carries the CRD's own rule", () => {
  const crd = crdWith({ ...STRING, ...rules("self > 1") });
  expect(findCrdCauses(crd)[0].rule).toBe(valueAt(crd, RULE));
});

test("a schema that all versions share is reported once, at the first", () => {
  const crd = crdWith({});
  crd.spec.versions.push({ ...crdWith({ required: [] }).spec.versions[0], name: "v2", storage: false });
  expect(findCrdCauses(crd)).toMatchObject([
    { field: "spec.validation.openAPIV3Schema.properties[spec].type", path: [...SPEC_PATH, "type"] },
  ]);
});

test("a CRD that was changed is judged afresh", () => {
  const spec = list({ ...STRING, maxLength: 100, ...rules("self.matches('^a+$')") });
  expect(checkCrd(crdWith(spec)).causes).not.toEqual([]);
  spec.maxItems = 10;
  expect(checkCrd(crdWith(spec)).causes).toEqual([]);
});

test.each([
  {
    name: "selectable fields are dropped",
    given: crdWith(STRING, { selectableFields: [{}] }),
    refusedOn: [31, 32, 33, 34],
  },
  {
    name: "additionalProperties: false in a branch",
    given: crdWith(object({}, { not: { additionalProperties: false } })),
    refusedOn: [30],
  },
  {
    name: "the maxLength of an int-or-string",
    given: crdWith({
      "x-kubernetes-int-or-string": true,
      maxLength: 9,
      ...rules(`self.matches('${"a".repeat(200)}')`),
    }),
    refusedOn: [30, 31, 32, 33],
  },
  {
    name: "a default's name format",
    given: crdWith({ ...STRING, format: "k8s-short-name", default: "A" }),
    refusedOn: [34],
  },
  { name: "a library", given: crdWith({ ...STRING, maxLength: 9, ...rules("isIP(self)") }), refusedOn: [30] },
])("by version: $name", ({ given, refusedOn }) => {
  const minors = Array.from({ length: LATEST_MINOR - OLDEST_MINOR + 1 }, (_, index) => OLDEST_MINOR + index);
  expect(minors.filter((minor) => checkCrd(given, { kubernetes: `1.${minor}` }).causes.length > 0)).toEqual(refusedOn);
});

describe("a cost hint", () => {
  const PAIRWISE = "self.all(a, self.exists(b, a == b))";
  const manyLists = Object.fromEntries(
    [..."abcdefghijklmnop"].map((name) => [name, list(INTEGER, { maxItems: 1100, ...rules(PAIRWISE) })]),
  );

  /** A copy of the CRD with the bounds that the hint names, each raised by `extra`. */
  function follow(crd, hint, extra) {
    const copy = JSON.parse(JSON.stringify(crd));
    const [, onlyPath] = /(?:list|map|string) ([^\s;]+)/.exec(hint);
    for (const [, keyword, bound, path = onlyPath] of hint
      .split("fits with")[1]
      .matchAll(/(max\w+): (\d+)(?: on (\S+))?/g)) {
      schemaAt(valueAt(copy, ROOT_PATH), parseSchemaPath(path))[keyword] = Number(bound) + extra;
    }
    return copy;
  }

  test.each([
    { given: list(INTEGER, rules(PAIRWISE)), want: "the unbounded list spec;" },
    { given: list(INTEGER, { maxItems: 5000, ...rules(PAIRWISE) }), want: "the list spec (maxItems: 5000);" },
    {
      given: object(
        { "a.b": list(STRING, { maxItems: 100 }), c: STRING },
        rules("self.a__dot__b.all(x, x.matches('^a+$'))"),
      ),
      want: 'the unbounded string spec["a.b"][];',
    },
    { given: map({ ...STRING, maxLength: 500, ...rules("self.matches('^a+$')") }), want: "the unbounded map spec;" },
    {
      given: list(STRING, rules("self.all(x, x.matches('^a+$'))")),
      want: "the unbounded string spec[] and the unbounded list spec;",
    },
    { given: object(manyLists), want: "the list spec." },
  ])("names $want and the largest bound that fits", ({ given, want }) => {
    const crd = crdWith(given);
    const problems = findCrdCauses(crd);
    expect(problems).not.toEqual([]);
    for (const { code, hint } of problems) {
      expect(["rule-cost", "schema-cost"]).toContain(code);
      expect(hint).toContain(`the cost comes from ${want}`);
      expect(checkCrd(follow(crd, hint, 0)).causes).toEqual([]);
      expect(checkCrd(follow(crd, hint, 1)).causes).not.toEqual([]);
    }
  });

  test("says so when no bound helps", () => {
    const [{ hint }] = findCrdCauses(
      crdWith({ ...INTEGER, ...rules({ rule: "true", messageExpression: "'a' + string(self)" }) }),
    );
    expect(hint).toMatch(/^no bound in the schema/);
  });
});
