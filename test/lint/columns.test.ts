import { expect, test } from "vitest";
import { valueAt } from "../../generator/common/json.ts";
import { lintCrd } from "../../generator/lint/index.ts";
import { crdOf, integer, list, map, object, string, versionOf } from "../diff/support.ts";

const OPEN = { "x-kubernetes-preserve-unknown-fields": true };
const root = object({
  spec: object({
    colour: string(),
    count: integer(),
    share: { "x-kubernetes-int-or-string": true },
    tags: map(string()),
    free: object({ closed: object({ a: string() }) }, OPEN),
    anything: OPEN,
    rows: list(object({ a: string() }), OPEN),
    inner: object({ a: string() }, { "x-kubernetes-embedded-resource": true }),
  }),
  status: object({ checks: list(object({ type: string(), verdict: string() })) }),
});
const withColumn = (jsonPath, type = "string", more = {}) =>
  crdOf([versionOf(root, { additionalPrinterColumns: [{ name: "C", type, jsonPath }], ...more })]);

test.each([
  [".spec.colour"],
  [".spec.count"],
  [".spec.count", "number"],
  [".spec.share", "integer"],
  [".spec"],
  [".kind"],
  [".metadata.creationTimestamp", "date"],
  [".metadata.generation", "integer"],
  [String.raw`.metadata.labels.a\.io/b`],
  [String.raw`.metadata.annotations['a\.io/b']`],
  [".metadata.ownerReferences[?(@.kind=='A')].name"],
  [".spec.tags.any"],
  [".spec['colour']"],
  [".spec.free.any.thing"],
  [".spec.anything[0].b"],
  [".spec.rows[0].other"],
  [".spec.inner.metadata.name"],
  ['.status.checks[?(@.type=="Up (a.b)")].verdict'],
  [".status.checks[?(@.type == 'Up')].verdict"],
  [".status.checks[-1:].verdict"],
  [".status.checks[*].type"],
  [".status.checks.*.type"],
  [".status..verdict"],
  [".spec['colour','count']"],
])("%s can be shown", (jsonPath, type) => {
  expect(lintCrd(withColumn(jsonPath, type))).toEqual([]);
});

test.each([
  [".spec.color", "string", '.spec has no field "color"; did you mean "colour"?'],
  [".state", "string", 'the object has no field "state"'],
  [".metadata.created", "date", '.metadata has no field "created"'],
  [".metadata.labels.a.io/b", "string", '.metadata.labels.a has no field "io/b"'],
  [".metadata.labels['a.io/b']", "string", '.metadata.labels.a has no field "io/b"'],
  [".spec.free.closed.b", "string", 'has no field "b"'],
  [".status.checks.type", "string", ".status.checks is a list"],
  [".spec.colour[0]", "string", ".spec.colour is no list"],
  [".status.checks[?(@.kind=='Up')].verdict", "string", '.status.checks[] has no field "kind"'],
  [".status.checks[?(@.type=='Up')].status", "string", '.status.checks[] has no field "status"'],
  [".spec.colour", "boolean", "its type is boolean, and that of .spec.colour is string"],
  [".spec.count", "date", "its type is date"],
  ['.spec.tags["a"]', "string", "cannot read its jsonPath"],
])("%s as %s is not", (jsonPath, type, message) => {
  const crd = withColumn(jsonPath, type);
  const found = lintCrd(crd);
  expect(found).toMatchObject([{ code: "blank-column", message: expect.stringContaining(message) }]);
  expect(valueAt(crd, found[0].path)).toBe(jsonPath);
});

test("nobody sees the columns of a version that is not served", () => {
  expect(lintCrd(withColumn(".nothing", "string", { served: false }))).toEqual([]);
});
