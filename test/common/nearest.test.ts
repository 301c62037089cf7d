import { expect, test } from "vitest";
import { editDistance, isWithinOneEdit, nearest } from "../../generator/common/nearest.ts";

test.each([
  { given: "nodepool", among: ["NodeClaim", "NodePool"], want: "NodePool" },
  { given: "reject", among: ["object", "rejected"], want: "rejected" },
  { given: "knid", among: ["kind", "name"], want: "kind" },
  { given: "v2", among: ["v1"], want: "v1" },
  { given: "v1", among: ["v1beta1"], want: "v1beta1" },
  { given: "zzzzzzzz", among: ["$schema", "crds"], want: undefined },
  { given: "*", among: ["Order", "A"], want: undefined },
  { given: "Workflow", among: ["Rollout", "Application"], want: undefined },
  { given: "x", among: [], want: undefined },
])("$given is nearest to $want", ({ given, among, want }) => expect(nearest(given, among)).toBe(want));

test("the quick test for one edit agrees with the distance, on all short texts", () => {
  const texts = [""];
  for (const text of texts) if (text.length < 4) texts.push(`${text}a`, `${text}b`, `${text}c`);
  const differing = texts.flatMap((a) => texts.filter((b) => isWithinOneEdit(a, b) !== editDistance(a, b) <= 1));
  expect(differing).toEqual([]);
});
