import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { AWKWARD_TEXTS, scenario } from "../placement/arbitraries.ts";
import { kyvernoSpecs, specsOf } from "../placement/engines.ts";
import { expr, placed, pod, policiesFor } from "../placement/support.ts";

const require = expr("zone", "In", "a");

// Kyverno compiles a MutatingPolicy anew for each object, which makes those runs the slower.
describe.each([
  { engine: "kyverno", numRuns: 12 },
  { engine: "kyverno-cel", numRuns: 5 },
])("$engine", ({ engine, numRuns }) => {
  const specs = (policies, objects) => kyvernoSpecs(policiesFor(engine, { policies }), objects);
  const placedAll = (policies, pods) => pods.map((given) => placed({ policies }, given));

  test.each(fc.sample(scenario(12), { seed: 6, numRuns }))(
    "gives the pods that place gives, in either order, and adds nothing to those (%#)",
    ({ policies, pods }) => {
      const generated = policiesFor(engine, { policies });
      const want = placedAll(policies, pods);
      const changed = want.filter((each) => !pods.includes(each));
      expect(kyvernoSpecs(generated, [...pods, ...changed])).toEqual(specsOf([...want, ...changed]));
      if (generated.length > 1) expect(kyvernoSpecs(generated.toReversed(), pods)).toEqual(specsOf(want));
    },
  );

  test("matches awkward text with itself alone", () => {
    const turned = (by) =>
      Object.fromEntries(AWKWARD_TEXTS.map((_, index) => [`a${index}`, AWKWARD_TEXTS.at(index - by)]));
    const pods = AWKWARD_TEXTS.map((_, by) => pod({}, { annotations: turned(by) }));
    const isChanged = (selector, given) =>
      specs([{ name: "p", ...selector, require }], given).map((spec) => !!spec.affinity);
    expect(isChanged({ when: { annotations: turned(0) } }, pods.slice(0, 2))).toEqual([true, false]);
    expect(isChanged({ unless: { annotations: turned(0) } }, pods)).toEqual(pods.map((_, by) => by > 0));
  });

  test("selects by namespace, and leaves a pod's controller alone", () => {
    const policies = [{ name: "p", when: { namespaces: ["a", "1"] }, unless: { namespaces: ["a"] }, require }];
    const pods = ["1", "a", "b"].map((namespace) => pod({}, { namespace }));
    const spec = { selector: {}, template: { spec: pod().spec } };
    const deployment = { apiVersion: "apps/v1", kind: "Deployment", metadata: { namespace: "1" }, spec };
    expect(specs(policies, [...pods, deployment])).toEqual(specsOf([...placedAll(policies, pods), deployment]));
  });
});
