import { expect, test } from "vitest";
import { CrdModel } from "../../generator/crd/model.ts";
import { challenged } from "../../generator/diff/challenge.ts";
import { Upgrade } from "../../generator/diff/site.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { expectEvidenceToHold, list, object, string, widget } from "./support.ts";

const claim = (effect, path) => ({ version: "v1", path, effect, check: "other", message: "it changed", at: [] });

function afterSearch(before, after, ...claims) {
  const [old, next] = [before, after].map((x) => widget(object({ x, y: string() })));
  const upgrade = new Upgrade({ old: new CrdModel(old), next: new CrdModel(next) }, new Kubernetes());
  const changes = challenged(upgrade, claims, 300);
  expectEvidenceToHold(changes, old, next);
  return changes.map(({ effect, history }) => `${effect}${history ? " with a history" : ""}`);
}

test.each([
  [string(), string({ minLength: 9 })],
  [string({ default: "a" }), string({ default: "b" })],
  [list(string(), { "x-kubernetes-list-type": "set" }), list(string())],
])("a change that is wrongly called compatible does not survive the search: %#", (before, after) => {
  expect(afterSearch(before, after, claim("compatible", "spec.x"))).toEqual(["breaking with a history"]);
});

test("a fault that a known break explains is not laid to its neighbour", () => {
  const claims = [claim("breaking", "spec.x"), claim("compatible", "spec")];
  expect(afterSearch(string(), string({ minLength: 9 }), ...claims)).toEqual(["breaking", "compatible"]);
});
