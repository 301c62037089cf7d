import { describe, expect, test } from "vitest";
import { isRulesNotCheckedNote, judgeValue, parseKubernetesVersion } from "../../generator/admission/index.ts";
import { createJudge, createValidator } from "../../generator/cluster/judge.ts";
import { crdWith, crdWithRoot, gizmo, INTEGER, list, map, object, rules, STRING } from "./support.ts";

const messages = ({ causes }) => causes.map(({ message }) => message);
const WITH_STATUS = { subresources: { status: {} } };

test.each([
  { given: "1.30", want: 30 },
  { given: "v1.31", want: 31 },
  { given: "1.33.4", want: 33 },
  { given: "v1.32.3-eks-1", want: 32 },
  { given: "1.99", want: 99 },
  { given: "2.0", want: undefined },
  { given: "1", want: undefined },
  { given: "latest", want: undefined },
])("the minor of $given is $want", ({ given, want }) => {
  expect(parseKubernetesVersion(given)).toBe(want);
});

test.each(["1.29", "new"])("the version %s is refused", (kubernetes) => {
  expect(() => createValidator([], { kubernetes })).toThrow(RangeError);
});

describe("a request that reaches no schema", () => {
  const validator = createValidator([crdWith(object({})), null, { spec: { versions: 1 } }]);
  const cyclic = gizmo({});
  cyclic.spec.again = cyclic;

  test.each([
    { given: null, want: "expected an object, but got null" },
    { given: [], want: "expected an object, but got a list" },
    { given: "a", want: "the value is text, where objects are needed: read it with parseManifests first" },
    { given: {}, want: "Object 'Kind' is missing" },
    { given: gizmo({}, { kind: "Other" }), want: 'Invalid value: "Other": must be Gizmo' },
    {
      given: gizmo({}, { apiVersion: "example.com/v2" }),
      want: 'Unsupported value: "example.com/v2": supported values: "example.com/v1"',
    },
    { given: gizmo({ a: Number.NaN }), want: "json: unsupported value: NaN" },
    { given: cyclic, want: "exceeded max depth of 500" },
    { given: gizmo({}), options: { subresource: "status" }, want: "Gizmo has no status subresource" },
    {
      given: gizmo({}),
      options: { old: 1 },
      want: "the old object is unreadable: expected an object, but got a number",
    },
  ])("$want", ({ given, options, want }) => {
    expect(messages(validator.validate(given, options))).toEqual([want]);
  });

  test("a version that is not served", () => {
    const { causes } = createValidator([crdWith(object({}), { served: false })]).validate(gizmo({}));
    expect(causes.map(({ field }) => field)).toEqual(["apiVersion"]);
  });
});

describe("a cause has the exact path", () => {
  const spec = object({
    limits: map({ ...INTEGER, maximum: 1 }),
    names: map({ ...STRING, ...rules("self != 'x'") }),
    either: list(object({ a: INTEGER }, { not: { required: ["a"] } })),
    blamed: object({ tags: map(STRING) }, rules({ rule: "false", fieldPath: ".tags['a.b']" })),
  });
  const { judge } = createJudge([crdWith(spec)]);

  test.each([
    { given: gizmo({ limits: { "a.b": 2 } }), field: "spec.limits.a.b", path: ["spec", "limits", "a.b"] },
    { given: gizmo({ names: { "a]": "x" } }), field: "spec.names[a]]", path: ["spec", "names", "a]"] },
    { given: gizmo({ either: [{}, { a: 1 }] }), field: "<nil>", path: ["spec", "either", 1] },
    { given: gizmo({ blamed: {} }), field: "spec.blamed.tags[a.b]", path: ["spec", "blamed", "tags", "a.b"] },
    {
      given: gizmo({}, { metadata: { name: "a", labels: { ok: "-" } } }),
      field: "metadata.labels",
      path: ["metadata", "labels", "ok"],
    },
    { given: gizmo({}, { metadata: { finalizers: ["a", 1] } }), field: "", path: ["metadata", "finalizers", 1] },
  ])("$field", ({ given, field, path }) => {
    expect(judge(given).causes).toMatchObject([{ field, path }]);
  });

  test("and so has an unknown field", () => {
    expect(judge(gizmo({ either: [{ "a.b": 1 }] })).unknownFields).toEqual([
      { field: "spec.either[0].a.b", path: ["spec", "either", 0, "a.b"] },
    ]);
  });
});

test("the public causes have the server's three fields, and the note is recognised", () => {
  const { causes } = createValidator([crdWith({ ...INTEGER, ...rules("self > 0") })]).validate(gizmo("x"));
  expect(causes.map(Object.keys)).toEqual(Array(2).fill(["field", "reason", "message"]));
  expect(causes.map(isRulesNotCheckedNote)).toEqual([false, true]);
});

test("onRule gets the CRD's own objects, and a ratcheted failure too", () => {
  const spec = object({ a: INTEGER }, rules("true", "false", "self.a > 0", "self == oldSelf"));
  const { judge } = createJudge([crdWith(spec)]);
  const outcomes = [];
  const { causes } = judge(gizmo({}), { old: gizmo({}), onRule: (outcome) => outcomes.push(outcome) });
  expect(outcomes.map(({ result }) => result)).toEqual(["passed", "failed", "errored", "passed"]);
  for (const [index, { schema, rule, path }] of outcomes.entries()) {
    expect(schema).toBe(spec);
    expect(rule).toBe(spec["x-kubernetes-validations"][index]);
    expect(path).toEqual(["spec"]);
  }
  expect(causes).toHaveLength(1);
  expect(causes[0].rule).toBe(spec["x-kubernetes-validations"][2]);
});

test("a validator sees a CRD as it was when the validator was made", () => {
  const spec = { ...INTEGER, maximum: 1 };
  const before = createValidator([crdWith(spec)]);
  spec.maximum = 5;
  expect(before.validate(gizmo(3)).causes).toHaveLength(1);
  expect(createValidator([crdWith(spec)]).validate(gizmo(3)).causes).toEqual([]);
});

describe("manifests, which lack what a client or the server fills in", () => {
  const root = object(
    { spec: INTEGER, status: { ...INTEGER, maximum: 1 } },
    rules("self.metadata.name.startsWith('a')"),
  );
  const validator = createValidator([crdWithRoot(root, WITH_STATUS)]);
  const generated = gizmo(1, { metadata: { generateName: "a-" } });

  test("generateName gives the rules a name, but the result none", () => {
    expect(validator.validate(generated)).toEqual({ ok: true, causes: [], unknownFields: [], object: generated });
    expect(validator.validate(generated, { old: generated }).causes).toEqual([]);
  });

  test("a namespace or uid on one side only is no change", () => {
    const placed = gizmo(1, { metadata: { name: "a", namespace: "n", uid: "u" } });
    expect(validator.validate(gizmo(1), { old: placed }).causes).toEqual([]);
    expect(validator.validate(placed, { old: gizmo(1) }).causes).toEqual([]);
  });

  test("another name is one", () => {
    const verdict = validator.validate(gizmo(1), { old: gizmo(1, { metadata: { name: "b" } }) });
    expect(messages(verdict)).toEqual(['Invalid value: "a": field is immutable']);
  });

  test("a status with no old object is written to the object as created", () => {
    const { causes } = validator.validate(gizmo(1, { status: 2 }), { subresource: "status" });
    expect(causes.map(({ field }) => field)).toEqual(["status"]);
  });
});

test.each([
  { given: "1.32", want: 1 },
  { given: "1.33", want: 0 },
  { given: "1.40", want: 0 },
])("an unchanged bad status gives $want causes on $given", ({ given, want }) => {
  const crd = crdWithRoot(object({ status: { ...INTEGER, maximum: 1 } }), WITH_STATUS);
  const same = gizmo(undefined, { status: 2 });
  const { causes } = createValidator([crd], { kubernetes: given }).validate(same, { old: same, subresource: "status" });
  expect(causes).toHaveLength(want);
});

test("an old object is read by the version that it names", () => {
  const crd = crdWith(object({ a: { ...INTEGER, ...rules("self == oldSelf") } }));
  crd.spec.versions.push({ ...crdWith(object({})).spec.versions[0], name: "v2", storage: false });
  const { validate } = createValidator([crd]);
  expect(validate(gizmo({ a: 1 }), { old: gizmo({ a: 2 }) }).causes).toHaveLength(1);
  expect(validate(gizmo({ a: 1 }), { old: gizmo({ a: 2 }, { apiVersion: "example.com/v2" }) }).causes).toEqual([]);
});

test.each([
  { given: 2n ** 53n + 1n, want: [] },
  { given: 2n ** 53n, want: ['Invalid value: "integer": failed rule: self % 2 == 1'] },
  { given: 2n ** 63n, want: [expect.stringContaining('must be of type integer: "number"'), expect.any(String)] },
])("the integer $given is exact", ({ given, want }) => {
  expect(
    messages(createValidator([crdWith({ ...INTEGER, ...rules("self % 2 == 1") })]).validate(gizmo(given))),
  ).toEqual(want);
});

describe("the run-time budgets, which a map's keys can break since their size is estimated as 0", () => {
  const quadratic = "self.all(k, k.contains(k))";
  const keyed = (...given) => map(INTEGER, { maxProperties: 1, ...rules(...given) });

  test("of an object", () => {
    const verdict = createValidator([crdWith(list(keyed(quadratic), { maxItems: 100 }))]).validate(
      gizmo(Array(20).fill({ ["k".repeat(9000)]: 1 })),
    );
    const message =
      'Invalid value: "object": validation failed due to running out of cost budget, no further validation rules will be run';
    expect(verdict.causes).toEqual([{ field: "spec[12]", reason: "FieldValueInvalid", message }]);
  });

  test("of one message", () => {
    const messageExpression = `${quadratic} ? 'a' : 'b'`;
    const verdict = createValidator([crdWith(keyed({ rule: "false", messageExpression }, "false"))]).validate(
      gizmo({ ["k".repeat(11_000)]: 1 }),
    );
    expect(messages(verdict)).toEqual([
      `Invalid value: "object": no further validation rules will be run due to call cost exceeds limit for messageExpression: "${messageExpression}"`,
    ]);
  });
});

describe("judgeValue", () => {
  const schema = object(
    { a: { ...INTEGER, default: 1, maximum: 5 }, b: INTEGER },
    rules("self.a == 1", "self.a >= oldSelf.a"),
  );

  test.each([
    { given: {}, want: [] },
    { given: { a: 2 }, want: [[]] },
    { given: { a: 9 }, want: [["a"], []] },
    { given: { a: 9 }, old: { a: 9 }, want: [] },
    { given: {}, old: { a: 3 }, want: [[]] },
  ])("$given after $old", ({ given, old, want }) => {
    expect(judgeValue(schema, given, { old }).map(({ path }) => path)).toEqual(want);
  });

  test("a root's rules see the name", () => {
    const root = object({}, rules("self.metadata.name == 'a'"));
    expect(judgeValue(root, { metadata: { name: "a" } }, { isRoot: true })).toEqual([]);
    expect(judgeValue(root, { metadata: { name: "b" } }, { isRoot: true })).toHaveLength(1);
  });
});
