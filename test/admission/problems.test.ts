import { expect, test } from "vitest";
import { checkCrd, findCrdCauses, LATEST_MINOR, OLDEST_MINOR } from "../../generator/admission/index.ts";
import { valueAt } from "../../generator/common/json.ts";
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
    refusedOn: [31, 32, 33, 34, 35, 36, 37],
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
    refusedOn: [34, 35, 36, 37],
  },
  { name: "a library", given: crdWith({ ...STRING, maxLength: 9, ...rules("isIP(self)") }), refusedOn: [30] },
])("by version: $name", ({ given, refusedOn }) => {
  const minors = Array.from({ length: LATEST_MINOR - OLDEST_MINOR + 1 }, (_, index) => OLDEST_MINOR + index);
  expect(minors.filter((minor) => checkCrd(given, { kubernetes: `1.${minor}` }).causes.length > 0)).toEqual(refusedOn);
});
