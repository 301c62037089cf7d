import { describe, expect, test } from "vitest";
import { checkCrd } from "../../generator/admission/index.ts";
import { createValidator } from "../../generator/cluster/judge.ts";
import { readAnswers } from "./answers.ts";
import { deepFreeze } from "./support.ts";

/** Listed in docs/conformance.md. Each is run, and fails the suite once it agrees. */
const KNOWN_DIFFERENCES = ["same version twice"];

/** The server repeats some causes, and puts the clock into the name of the type of `self`. */
function comparable(causes) {
  const texts = causes.map(({ field, reason, message }) =>
    reason === "BadRequest" ? reason : `${field} ${reason} ${message.replace(/selfType\d+/g, "selfType")}`,
  );
  return [...new Set(texts)].sort();
}

const content = ({ metadata: _, ...rest }) => rest;

const testNamed = (name, body) => (KNOWN_DIFFERENCES.includes(name) ? test.fails : test)(name, body);

describe("CRDs", () => {
  for (const { name, kubernetes, crd, causes } of readAnswers("crds.jsonl")) {
    testNamed(name, () => {
      expect(comparable(checkCrd(deepFreeze(crd), { kubernetes }).causes)).toEqual(comparable(causes));
    });
  }
});

describe.each([...readAnswers("objects.jsonl"), ...readAnswers("rules.jsonl")])(
  "$name",
  ({ kubernetes, crd, cases }) => {
    const validator = createValidator([deepFreeze(crd)], { kubernetes });

    test("installs", () => {
      expect(checkCrd(crd, { kubernetes }).causes).toEqual([]);
    });

    for (const { name, object, old, subresource, apply, causes, unknownFields = [], stored = object } of cases) {
      testNamed(name, () => {
        const verdict = validator.validate(deepFreeze(object), { old: deepFreeze(old), subresource, apply });
        expect(comparable(verdict.causes)).toEqual(comparable(causes));
        if (causes[0]?.reason !== "BadRequest") expect(verdict.unknownFields.toSorted()).toEqual(unknownFields);
        if (causes.length === 0) expect(content(verdict.object)).toEqual(content(stored));
      });
    }
  },
);
