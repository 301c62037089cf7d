import fc from "fast-check";
import { expect, test } from "vitest";
import { checkCrd, findCrdCauses } from "../../generator/admission/index.ts";
import { createJudge } from "../../generator/cluster/judge.ts";
import { cloneJson, setOwn, valueAt } from "../../generator/common/json.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { readAnswers } from "./answers.ts";
import { crdWith, deepFreeze, gizmo, INTEGER, list, map, object, rules, STRING, spotsIn } from "./support.ts";

const SUITES = [...readAnswers("objects.jsonl"), ...readAnswers("rules.jsonl")];
const CRDS = [...readAnswers("crds.jsonl"), ...SUITES].map(({ crd }) => crd);
const QUESTIONS = SUITES.flatMap(({ crd, cases }) => cases.map((question) => ({ crd, ...question })));

const KEYS =
  "type items properties additionalProperties default enum not allOf metadata kind __proto__ constructor".split(" ");
const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.bigInt(),
  fc.double(),
  fc.constantFrom(
    "object",
    "array",
    STRING,
    list(INTEGER),
    map(STRING),
    [{ rule: "self == oldSelf" }],
    [null],
    undefined,
  ),
);
const edits = fc.array(
  fc.record({ spot: fc.nat(), key: fc.option(fc.constantFrom(...KEYS), { freq: 2 }), value: junk }),
  {
    minLength: 1,
    maxLength: 3,
  },
);

/** A frozen copy with junk in place of some values, or beside them. */
function damage(original, changes) {
  const copy = cloneJson(original);
  for (const { spot, key, value } of changes) {
    const spots = spotsIn(copy);
    const [holder, ownKey] = spots[spot % spots.length] ?? [copy, "a"];
    setOwn(holder, Array.isArray(holder) ? ownKey : (key ?? ownKey), cloneJson(value));
  }
  return deepFreeze(copy);
}

function expectWellFormed(causes) {
  for (const { field, reason, message, path } of causes) {
    expect([typeof field, typeof reason, typeof message, Array.isArray(path)]).toEqual([
      "string",
      "string",
      "string",
      true,
    ]);
  }
}

test("no damaged CRD crashes the check, and a malformed one is blamed on a place that exists", () => {
  fc.assert(
    fc.property(fc.constantFrom(...CRDS), edits, fc.integer({ min: 30, max: 34 }), (original, changes, minor) => {
      const crd = damage(original, changes);
      const problems = findCrdCauses(crd, { kubernetes: new Kubernetes(minor) });
      expectWellFormed(problems);
      if (problems[0]?.reason === "BadRequest") expect(valueAt(crd, problems[0].path)).toBeDefined();
    }),
    { seed: 1, numRuns: 2500 },
  );
});

test("no damaged CRD crashes a judge", () => {
  fc.assert(
    fc.property(fc.constantFrom(...QUESTIONS), edits, ({ crd, object, old, subresource }, changes) => {
      expectWellFormed(createJudge([damage(crd, changes)]).judge(object, { old, subresource }).causes);
    }),
    { seed: 2, numRuns: 1500 },
  );
});

test("no damaged object crashes a judge, and what it stores has no unknown field", () => {
  fc.assert(
    fc.property(
      fc.constantFrom(...QUESTIONS),
      edits,
      fc.option(edits),
      ({ crd, object, old, subresource }, changes, oldChanges) => {
        const { judge } = createJudge([crd]);
        const verdict = judge(damage(object, changes), {
          old: oldChanges ? damage(old ?? object, oldChanges) : old,
          subresource,
        });
        expectWellFormed(verdict.causes);
        if (verdict.causes.length === 0) expect(judge(verdict.object).unknownFields).toEqual([]);
      },
    ),
    { seed: 3, numRuns: 4000 },
  );
});

test.each([
  { given: 240, want: [] },
  { given: 20_000, want: ["BadRequest"] },
])("nesting $given deep stays within the stack", ({ given, want }) => {
  let [schema, value] = [{ ...INTEGER, ...rules("self == oldSelf") }, 1];
  for (let depth = 0; depth < given; depth++) [schema, value] = [object({ a: schema }), { a: value }];
  const crd = crdWith(schema);
  expect(checkCrd(crd).causes.map(({ reason }) => reason)).toEqual(want);
  expect(
    createJudge([crd])
      .judge(gizmo(value), { old: gizmo(value) })
      .causes.map(({ reason }) => reason),
  ).toEqual(want);
});

test("a great many causes stay within the stack", () => {
  const { judge } = createJudge([crdWith(list(INTEGER, { allOf: [{ items: { minimum: 1 } }] }))]);
  expect(judge(gizmo(Array(150_000).fill(0))).causes).toHaveLength(150_001);
});
