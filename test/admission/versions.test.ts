import { describe, expect, test } from "vitest";
import { findLaterRefusals } from "../../generator/admission/crd/other-versions.ts";
import { checkCrd, findCrdCauses } from "../../generator/admission/index.ts";
import { createJudge, createValidator } from "../../generator/cluster/judge.ts";
import { createLaterCheck } from "../../generator/cluster/later-versions.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { crdWith, crdWithRoot, gizmo, INTEGER, list, map, object, rules, SPEC_PATH, STRING } from "./support.ts";

const INT32 = { ...INTEGER, format: "int32" };
const URI = { ...STRING, format: "uri" };
const SHORT_NAME = { ...STRING, format: "k8s-short-name" };
const SORTED = list(INTEGER, { maxItems: 5, ...rules("self.sort() == self") });

const messages = (schema, value, kubernetes, more = {}) =>
  createValidator([crdWith(schema)], { kubernetes })
    .validate(gizmo(value, more))
    .causes.map(({ message }) => message);

describe("an object", () => {
  test.each([
    { schema: SHORT_NAME, value: "A", want: [true, false, false] },
    { schema: INT32, value: 2 ** 31, want: [true, true, false] },
    { schema: INT32, value: -(2 ** 31), want: [true, true, true] },
    { schema: { ...INT32, maximum: 4294967295 }, value: 1, want: [true, true, false] },
    { schema: { ...INTEGER, maximum: 2.5 }, value: 1, want: [true, true, false] },
    { schema: { type: "number", format: "float" }, value: 1e39, want: [true, true, false] },
    { schema: { type: "number", format: "int32" }, value: 2 ** 31, want: [true, true, true] },
    { schema: { type: "boolean", format: "ipv4" }, value: "1.2.3.4", want: [true, true, false] },
    { schema: URI, value: "http://a:1:2/", want: [true, true, false] },
    { schema: URI, value: "postgres://a:1,b:2/", want: [true, true, true] },
    { schema: { ...STRING, ...rules("isURL(self)") }, value: "http://::1/", want: [true, true, false] },
    { schema: { ...STRING, not: { format: "mac" } }, value: "00005e005301", want: [true, true, false] },
    { schema: map(list(INT32)), value: { a: [1, 2 ** 31] }, want: [true, true, false] },
  ])(
    "$value passes 1.34, 1.35 and 1.36 as $want, and the first to refuse it is named (%#)",
    ({ schema, value, want }) => {
      const versions = ["1.34", "1.35", "1.36"];
      expect(versions.map((version) => messages(schema, value, version).length === 0)).toEqual(want);
      const [warning] = createLaterCheck([crdWith(schema)])(gizmo(value));
      expect(warning?.message.split(" ")[1]).toBe(versions[want.indexOf(false)]);
    },
  );

  test("is not warned about where ratcheting lets it through, or on the latest version", () => {
    const [crds, large] = [[crdWith(INT32)], gizmo(2 ** 31)];
    expect(createLaterCheck(crds)(large, { old: large })).toEqual([]);
    expect(createLaterCheck(crds, { kubernetes: new Kubernetes(36) })(large)).toEqual([]);
  });

  test.each([
    { schema: { ...STRING, ...rules("false") }, value: "a", want: ['Invalid value: "a": failed rule: false'] },
    { schema: object({}, rules("false")), value: {}, want: ["Invalid value: failed rule: false"] },
    {
      schema: { ...INT32, maximum: 2 ** 32 },
      value: 1,
      want: ['Invalid value: "": Maximum boundary value must be of type integer with format int32 in spec'],
    },
    {
      schema: list(INTEGER, rules("self.slice(2, 3).distinct() == [] || true")),
      value: [],
      want: [expect.stringContaining("internal error: interface conversion: *types.Err is not traits.Lister")],
    },
  ])("is refused by 1.36 in its own words (%#)", ({ schema, value, want }) => {
    expect(messages(schema, value, "1.36")).toEqual(want);
  });

  test("equals itself in spite of a null field only from 1.34", () => {
    const crd = crdWith(
      list(object({ a: { ...STRING, nullable: true } }), { maxItems: 2, ...rules("self == oldSelf") }),
    );
    const same = gizmo([{ a: null }]);
    const causesOn = (kubernetes) => createValidator([crd], { kubernetes }).validate(same, { old: same }).causes.length;
    expect(["1.33", "1.34"].map(causesOn)).toEqual([1, 0]);
  });

  test("has its label's length counted in bytes from 1.35", () => {
    const metadata = { name: "a", labels: { a: "a".repeat(64) } };
    expect(messages(STRING, "", "1.34", { metadata })[0]).toMatch(/63 characters$/);
    expect(messages(STRING, "", "1.35", { metadata })[0]).toMatch(/63 bytes$/);
  });
});

describe("a CRD", () => {
  const withExample = crdWithRoot(object({ metadata: { type: "object", example: {} } }));

  test.each([
    { crd: crdWith(SORTED), kubernetes: "1.31", want: "Kubernetes 1.35 is the first version that takes this CRD." },
    { crd: withExample, kubernetes: "1.36", want: "Kubernetes 1.35 is the last version that takes this CRD." },
    { crd: crdWith({ type: "text" }), kubernetes: "1.34", want: undefined },
  ])("that $kubernetes refuses has the hint $want", ({ crd, kubernetes, want }) => {
    expect(findCrdCauses(crd, { kubernetes: Kubernetes.named(kubernetes) })[0].hint).toBe(want);
  });

  test.each([
    { crd: withExample, kubernetes: "1.34", want: "1.36" },
    { crd: crdWith({ ...INT32, default: 2 ** 31 }), kubernetes: "1.30", want: "1.36" },
    { crd: crdWith({ ...SHORT_NAME, default: "A" }), kubernetes: "1.30", want: "1.34" },
    { crd: crdWith({ ...STRING, ...rules("'%d'.format(['a']) == self") }), kubernetes: "1.30", want: "1.31" },
    { crd: crdWith(STRING, { selectableFields: [{ jsonPath: ".none" }] }), kubernetes: "1.30", want: "1.31" },
    { crd: crdWith({ ...URI, default: "http://a:b:1/" }), kubernetes: "1.30", want: "1.36" },
    { crd: crdWith(INT32), kubernetes: "1.30", want: undefined },
  ])("that $kubernetes takes is refused from $want (%#)", ({ crd, kubernetes, want }) => {
    expect(checkCrd(crd, { kubernetes }).causes).toEqual([]);
    expect(findLaterRefusals(crd, { kubernetes: Kubernetes.named(kubernetes) })[0]?.message.split(" ")[1]).toBe(want);
  });

  test.each([
    { kubernetes: "1.34", code: "later-kubernetes" },
    { kubernetes: "1.36", code: "bound-out-of-range" },
  ])("whose bound is beyond its format has $code on $kubernetes", ({ kubernetes, code }) => {
    const crd = crdWith({ ...INT32, maximum: 4294967295 });
    expect(findLaterRefusals(crd, { kubernetes: Kubernetes.named(kubernetes) })).toMatchObject([
      { code, path: [...SPEC_PATH, "maximum"] },
    ]);
  });
});

describe("a rule that one version has compiled", () => {
  const MINORS = [30, 31, 32, 33, 34, 35, 36];
  const schema = object({ namespace: { ...STRING, maxLength: 9 } });

  test.each([
    "self.namespace == 'a'",
    "[2, 1].sort() == [1, 2]",
    "'\\ud800' != ''",
    "isURL('http://a:b:1/')",
    "isSemver('1.0.0')",
    "[1].all(i, v, v > i)",
    "'%d'.format(['a']) == ''",
    "format.dns1123Label().validate('A').hasValue()",
  ])("means to every other what it does when compiled afresh: %s", (rule) => {
    const crd = crdWith({ ...schema, ...rules(rule) });
    const verdict = (kubernetes) => {
      if (findCrdCauses(structuredClone(crd), { kubernetes }).length > 0) return "not installed";
      return createJudge([structuredClone(crd)], { kubernetes }).judge(gizmo({ namespace: "a" })).causes.length;
    };
    const afresh = MINORS.map((minor) => verdict(new Kubernetes(minor)));
    expect(new Set(afresh).size).toBeGreaterThan(1);
    const [first, second] = [new Kubernetes(), new Kubernetes()];
    expect(MINORS.map((minor) => verdict(first.at(minor)))).toEqual(afresh);
    expect(MINORS.toReversed().map((minor) => verdict(second.at(minor)))).toEqual(afresh.toReversed());
  });
});
