import fc from "fast-check";
import { expect, test } from "vitest";
import { AWKWARD_TEXTS, scenario } from "./arbitraries.ts";
import { runKyverno } from "./kyverno-engine.ts";
import { expr, placed, pod, policiesFor, termsOf } from "./support.ts";

const require = expr("zone", "In", "a");

test("the policies give the pods that place gives, in whichever order they run and however often", () => {
  fc.assert(
    fc.property(scenario(6), ({ policies, pods }) => {
      const generated = policiesFor("kyverno", { policies });
      for (const given of pods) {
        const want = placed({ policies }, given);
        expect(runKyverno(generated, given)).toEqual(want);
        expect(runKyverno(generated.toReversed(), given)).toEqual(want);
        expect(runKyverno(generated, want)).toEqual(want);
      }
    }),
    { seed: 6, numRuns: 120 },
  );
});

test.each(AWKWARD_TEXTS)("the annotation value %j matches itself alone", (text) => {
  const generated = policiesFor("kyverno", { policies: [{ name: "p", when: { annotations: { a: text } }, require }] });
  const isMutated = (a) => termsOf(runKyverno(generated, pod({}, { annotations: { a } }))).length > 0;
  expect(AWKWARD_TEXTS.filter(isMutated)).toEqual([text]);
});

test("an update is left alone", () => {
  expect(runKyverno(policiesFor("kyverno", { policies: [{ name: "p", require }] }), pod(), "UPDATE")).toEqual(pod());
});

test("a policy carries an earlier one only to the pods that it selects itself", () => {
  const policies = [
    { name: "all", require },
    { name: "some", when: { labels: { a: "*" } }, require },
  ];
  const [, second] = policiesFor("kyverno", { policies });
  expect(runKyverno([second], pod())).toEqual(pod());
  expect(new Set(second.spec.rules.map(({ name }) => name)).size).toBe(8);
});
