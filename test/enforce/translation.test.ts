import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { RULES as NAMED } from "../inject/named/scenarios.ts";
import { crdWithSpec, object } from "../inject/named/support.ts";
import { RULES, readData } from "../support/widgets.ts";
import { PROBES } from "./probes.ts";
import { ownRules, withLabelRules, withNamedRule, withOwnRules } from "./subjects.ts";
import { inMemory, runTrial } from "./trial.ts";

describe.each(["1.30", "1.34"])("on %s, a policy refuses what the CRD does, in its words:", (version) => {
  async function refusalsOf(subject, requests) {
    expect(subject.enforce(subject.crd).failures).toEqual([]);
    const { differences, refused } = await runTrial(inMemory(version), subject, { requests });
    expect(JSON.stringify(differences[0])).toBeUndefined();
    return refused;
  }

  test.each(Object.keys(PROBES))("%s", async (name) => {
    expect(await refusalsOf(withOwnRules(PROBES[name], version), 150)).toBeGreaterThan(5);
  });

  test.each(Object.keys(NAMED))("%s", async (rule) => {
    let refused = 0;
    for (const subject of withNamedRule(rule, version, 5, 3)) refused += await refusalsOf(subject, 30);
    expect(refused).toBeGreaterThan(0);
  });

  test("label rules", async () => {
    const crd = readData(readFileSync("crds/karpenter.sh_nodepools.yaml", "utf8"));
    expect(await refusalsOf(withLabelRules(crd, version), 100)).toBeGreaterThan(5);
  });
});

test("the trial notices a policy that does not ratchet, and one that names another place", async () => {
  const { crd, enforce } = withOwnRules(PROBES["values in lists and maps"], "1.34");
  for (const [from, to] of [
    ["oldObject.?spec", "oldObject.?nothing"],
    ["].n: ", "].m: "],
  ]) {
    const broken = (one) => JSON.parse(JSON.stringify(enforce(one)).replaceAll(from, to));
    expect((await runTrial(inMemory("1.34"), { crd, enforce: broken })).differences).not.toEqual([]);
  }
});

const text = { type: "string" };
const list = (items, more = {}) => ({ type: "array", items, ...more });
const set = (items) => list(items, { "x-kubernetes-list-type": "set" });
const keyedBy = (key) =>
  list(object({ [key]: text }), { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key] });

test.each([
  [{ ...text, format: "byte" }, "size(self) < 9", "base64"],
  [set({ type: "number" }), "self == oldSelf", "a set of"],
  [keyedBy("namespace"), "self == oldSelf", 'keyed by "namespace"'],
  [keyedBy("name"), "size(self + oldSelf) < 9", "merges the items"],
  [set(text), "size(self + [self[0]]) < 9", "merges the items"],
  [list({ ...text, format: "duration" }), "size(self + [duration('1h')]) < 9", "apply to the new items"],
  [list(object({ a: { ...text, nullable: true } })), "self == oldSelf", "item by item"],
  [list(object({ "a-b": text })), "self.indexOf(oldSelf[0]) == 0", "a whole object"],
  [object({ "a-b": text }), "dyn(self).all(name, name != 'a-b')", "an object as a map"],
  [object({ s: set(text) }), "(true ? optional.of(self.s) : self.?s).value() == ['a']", "without its schema"],
  [list(text), "optional.ofNonZeroValue(self).hasValue()", "zero"],
])("no translation is made up for %j under %s", (schema, rule, why) => {
  const { failures } = ownRules(crdWithSpec({ ...schema, [RULES]: [{ rule }] }), "1.30");
  expect(failures).toEqual([{ rule, reason: expect.stringContaining(why) }]);
});
