import { expect, test } from "vitest";
import { BREAKS, HIDDEN_BREAKS, HOLDS, KUBECTL_BREAKS, SHOWN_BREAKS } from "./premises.ts";
import {
  changesBetween,
  crdOf,
  expectEvidenceToHold,
  integer,
  object,
  rules,
  string,
  versionOf,
  widget,
} from "./support.ts";

/** The changes that the proofs leave open. The search that follows them must have nothing to add. */
function risks([old, next]) {
  const changes = changesBetween([old], [next]);
  expect(changes.filter(({ check, message }) => check === "upgrade" || /history breaks there/.test(message))).toEqual(
    [],
  );
  return changes.filter(({ effect }) => effect !== "compatible");
}

test.each(Object.entries(BREAKS))("breaks, with a history: %s", (_, pair) => {
  const found = risks(pair);
  expect(found.filter(({ history }) => history)).not.toEqual([]);
  expectEvidenceToHold(found, ...pair);
});

test.each(Object.entries(HIDDEN_BREAKS))("is not compatible: %s", (_, pair) => {
  expect(risks(pair)).not.toEqual([]);
});

test.each(Object.entries(SHOWN_BREAKS))("breaks, and is not compatible: %s", (message, [pair, history]) => {
  expectEvidenceToHold([{ effect: "breaking", message, history }], ...pair);
  expect(risks(pair)).not.toEqual([]);
});

test.each(Object.entries(KUBECTL_BREAKS))("breaks kubectl: %s", (_, pair) => {
  expect(risks(pair).map(({ effect, history }) => [effect, history])).toEqual([["breaking", undefined]]);
});

test.each(Object.entries(HOLDS))("is compatible: %s", (_, [[old, next], isLoosened]) => {
  const changes = changesBetween([old], [next]);
  expect(new Set(changes.map(({ effect }) => effect))).toEqual(new Set(["compatible"]));
  expect(changes.some(({ loosened }) => loosened)).toBe(isLoosened);
});

const fields = { kind: string({ enum: ["a", "b"] }), n: integer() };

test.each([
  ["a bound, which is ratcheted", object({ ...fields, n: integer({ minimum: 1 }) }), undefined],
  ["a rule that is false, which is too", object(fields, rules("!has(self.n) || self.n > 0")), undefined],
  ["a rule that fails on an absent field", object(fields, rules("self.n > 0")), true],
  ["the same, behind a condition", object(fields, rules("!has(self.kind) || self.kind != 'b' || self.n > 0")), true],
  [
    "a rule that wants each update to change the value",
    object({ ...fields, n: integer(rules("self > oldSelf")) }),
    true,
  ],
])("whether a stored object can still lose its finalizer, under %s", (_, spec, want) => {
  expect(
    changesBetween([widget(object(fields))], [widget(spec)]).map((one) => [one.effect, one.blocksDeletion]),
  ).toEqual([["breaking", want]]);
});

test("nothing is ratcheted at the root, so a required spec blocks deletion", () => {
  const [old, next] = [[], ["spec"]].map((required) => crdOf([versionOf(object({ spec: object({}) }, { required }))]));
  expect(changesBetween([old], [next])).toMatchObject([{ effect: "breaking", blocksDeletion: true }]);
});
