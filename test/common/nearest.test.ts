import { expect, test } from "vitest";
import { nearest } from "../../generator/common/nearest.ts";

test.each([
  { given: "nodepool", among: ["NodeClaim", "NodePool"], want: "NodePool" },
  { given: "reject", among: ["object", "rejected"], want: "rejected" },
  { given: "x", among: [], want: undefined },
])("$given is nearest to $want", ({ given, among, want }) => expect(nearest(given, among)).toBe(want));
