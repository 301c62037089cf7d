import { describe, expect, test, vi } from "vitest";
import { compileExpression } from "../../generator/admission/rules/compile.ts";
import { createValidator } from "../../generator/browser.ts";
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
    const fields = Array.from({ length: 50_000 }, (_, at) => [`f${at}`, object({ [`f${at}`]: STRING })]);
    programOf(RULE, object(Object.fromEntries(fields)), kubernetes);
    expect(programOf(RULE, STRING, kubernetes)).not.toBe(program);
  });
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
