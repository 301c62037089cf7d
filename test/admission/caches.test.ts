import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, test, vi } from "vitest";
import { findCrdCauses } from "../../generator/admission/index.ts";
import { compileExpression } from "../../generator/admission/rules/compile.ts";
import { checkCrd, createValidator, diffCrds, lintCrds } from "../../generator/browser.ts";
import { createJudge } from "../../generator/cluster/judge.ts";
import { remembering } from "../../generator/common/remembering.ts";
import { declare } from "../../generator/crd/cel-types.ts";
import { structuralOf } from "../../generator/crd/structural.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { crdWith, gizmo, INTEGER, list, object, rules, STRING } from "./support.ts";

function programOf(rule, schema, kubernetes) {
  const compiled = compileExpression({ rule }, "rule", declare(structuralOf(schema)), kubernetes);
  expect(compiled.error).toBeUndefined();
  return compiled.program;
}

describe("a compiled rule", () => {
  const RULE = "size([self]) == 1";

  test.each([
    { other: object({ a: { ...STRING, maxLength: 1 }, hidden: {} }), isShared: true },
    { other: object({ a: INTEGER }), isShared: false },
    { other: object({ b: STRING }), isShared: false },
    { other: object({ a: list(STRING) }), isShared: false },
  ])("serves another node only if it has the same type (%#)", ({ other, isShared }) => {
    const kubernetes = new Kubernetes();
    const first = programOf(RULE, object({ a: STRING }), kubernetes);
    expect(programOf(RULE, other, kubernetes) === first).toBe(isShared);
  });

  test("serves the versions that compile it alike, but no other run", () => {
    const kubernetes = new Kubernetes(34);
    const program = programOf(RULE, STRING, kubernetes);
    expect(programOf(RULE, STRING, kubernetes.at(36))).toBe(program);
    expect(programOf(RULE, STRING, new Kubernetes(34))).not.toBe(program);
  });

  test("is forgotten by a version that meets ever new types", () => {
    const kubernetes = new Kubernetes();
    const program = programOf(RULE, STRING, kubernetes);
    const self = declare(structuralOf(object({ a: STRING })));
    const fields = Array.from({ length: 50_000 }, (_, at) => [`f${at}`, { ...self, fields: new Map([[at, self]]) }]);
    compileExpression({ rule: "true" }, "rule", { ...self, fields: new Map(fields) }, kubernetes);
    expect(programOf(RULE, STRING, kubernetes)).not.toBe(program);
  });
});

describe("what a caller changes between calls", () => {
  function changing() {
    const name = { ...STRING, maxLength: 9, ...rules("self != 'a'") };
    return { name, rule: name["x-kubernetes-validations"][0], crd: crdWith(object({ name })) };
  }
  const named = (name) => gizmo({ name });

  test("in a CRD counts for a new validator, and not for an old one, used or unused", () => {
    const { crd, name, rule } = changing();
    const [used, unused] = [createValidator([crd]), createValidator([crd])];
    const refused = ({ validate }) => ["a", "b", "ccc"].filter((text) => validate(named(text)).causes.length > 0);
    expect(refused(used)).toEqual(["a"]);
    rule.rule = "self != 'b'";
    name.maxLength = 2;
    expect([used, unused, createValidator([crd])].map(refused)).toEqual([["a"], ["a"], ["b", "ccc"]]);
  });

  test("in an object counts", () => {
    const { validate } = createValidator([changing().crd]);
    const given = named("b");
    expect(validate(given).causes).toEqual([]);
    given.spec.name = "a";
    expect(validate(given).causes).toHaveLength(1);
  });

  test("in a CRD counts for checkCrd and lintCrds", () => {
    const { crd, name, rule } = changing();
    const found = () => [checkCrd(crd).causes.length, lintCrds([crd]).diagnostics.map(({ code }) => code)];
    expect(found()).toEqual([0, []]);
    name.type = "boolean";
    expect(found()).toEqual([1, expect.arrayContaining(["rule-compile"])]);
    Object.assign(name, object({ a: STRING }), { maxLength: undefined });
    rule.rule = "has(self.a)";
    expect(found()).toEqual([0, []]);
    rule.rule = "self.a != 'x'";
    expect(found()).toEqual([0, ["unguarded-optional-field"]]);
  });

  test("in a CRD counts for diffCrds", () => {
    const [old, { crd, rule }] = [changing().crd, changing()];
    const effects = () => diffCrds([old], [crd]).changes.map(({ effect }) => effect);
    rule.rule = "self != 'a' && self != 'b'";
    expect(effects()).toEqual(["breaking"]);
    rule.rule = "self != 'a'";
    expect(effects()).toEqual([]);
  });

  test("in a schema counts when it is read again", () => {
    const schema = { ...STRING };
    expect(structuralOf(schema).type).toBe("string");
    schema.type = "integer";
    expect(structuralOf(schema).type).toBe("integer");
  });
});

test("a version that lives long does not keep the CRDs that it has judged by", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const kubernetes = new Kubernetes();
  const use = (index) => {
    const schema = object({ [`f${index}`]: { ...STRING, pattern: `a${index}` } }, rules(`has(self.f${index})`));
    const crd = crdWith(schema);
    expect(findCrdCauses(crd, { kubernetes })).toEqual([]);
    expect(createJudge([crd], { kubernetes }).judge(gizmo({})).causes).toHaveLength(1);
    return new WeakRef(crd);
  };
  const crds = [1, 2, 3].map(use);
  await setImmediate();
  collect();
  expect(crds.map((crd) => crd.deref())).toEqual([undefined, undefined, undefined]);
  use(4);
});

test("a memory of texts holds no more than its limit", () => {
  const read = vi.fn(() => undefined);
  for (const [limit, reads] of [
    [3, 3],
    [2, 5],
  ]) {
    read.mockClear();
    [..."aabcab"].forEach(remembering(limit, read));
    expect(read).toHaveBeenCalledTimes(reads);
  }
});

test.each([
  { rule: "'abc'.matches(self)", passes: "^a", fails: "^b" },
  { rule: "'abc'.find(self) == 'b'", passes: "b", fails: "c" },
  { rule: "'abb'.findAll(self) == ['b', 'b'] && 'abb'.findAll(self, 1) == ['b']", passes: "b", fails: "a" },
  { rule: "timestamp('2020-01-01T00:00:00Z').getHours(self) == 9", passes: "Asia/Tokyo", fails: "Europe/Paris" },
])("$rule reads each object's own text", ({ rule, passes, fails }) => {
  const { validate } = createValidator([crdWith({ ...STRING, ...rules(rule) })]);
  expect([passes, fails, passes, fails].map((text) => validate(gizmo(text)).causes.length)).toEqual([0, 1, 0, 1]);
});
