import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { misnamedWorkloads } from "../../generator/placement/pods.ts";
import { entries, NODES, scenario } from "./arbitraries.ts";
import { admits, expr, faultsOf, PREFERRED, placed, pod, requiring, resourcesIn, term, termsOf } from "./support.ts";

const onDemand = expr("capacity", "In", "on-demand", "reserved");
const notSpot = expr("capacity", "NotIn", "spot");
const [zoneA, zoneB, arm, big] = [
  expr("zone", "In", "a"),
  expr("zone", "In", "b"),
  expr("arch", "In", "arm64"),
  expr("cpu", "Gt", "7"),
];
const byName = { matchFields: [expr("metadata.name", "In", "n1")] };
const policy = { name: "steady", require: onDemand, alongside: notSpot };
const entry = (affinityType, { operator, ...rest }) => ({ affinityType, op: operator, ...rest });

describe("a policy", () => {
  test.each([
    { name: "no affinity", given: {}, want: [term(onDemand)] },
    { name: "a null affinity", given: { affinity: null }, want: [term(onDemand)] },
    { name: "no terms", given: requiring(), want: [term(onDemand)] },
    {
      name: "only a preference",
      given: { affinity: { nodeAffinity: { [PREFERRED]: [{ weight: 1, preference: term(arm) }] } } },
      want: [term(onDemand)],
    },
    {
      name: "two terms",
      given: requiring(term(zoneA), term(zoneB)),
      want: [term(zoneA, notSpot), term(zoneB, notSpot)],
    },
    { name: "only fields", given: requiring(byName), want: [{ ...byName, ...term(notSpot) }] },
    { name: "empty terms", given: requiring({}, term(), null), want: [{}, term(), null] },
    { name: "alongside held", given: requiring(term(notSpot), term(arm)), want: [term(notSpot), term(arm, notSpot)] },
    {
      name: "require held in another order",
      given: requiring(term(expr("capacity", "In", "reserved", "on-demand"))),
      want: [term(expr("capacity", "In", "reserved", "on-demand"))],
    },
    {
      name: "more values than require",
      given: requiring(term(expr("capacity", "In", "reserved", "on-demand", "spot"))),
      want: [term(expr("capacity", "In", "reserved", "on-demand", "spot"), notSpot)],
    },
  ])("on a pod with $name", ({ given, want }) => {
    expect(termsOf(placed({ policies: [policy] }, pod(given)))).toEqual(want);
  });

  const selective = {
    ...policy,
    when: { annotations: { a: "x*" }, labels: { b: "*" } },
    unless: { annotations: { c: "*", d: "1" } },
  };
  test.each([
    { given: { annotations: { a: "x*" }, labels: { b: "" } }, want: true },
    { given: { annotations: { a: "x*", d: "2" }, labels: { b: null } }, want: true },
    { given: { annotations: { a: "xy" }, labels: { b: "" } }, want: false },
    { given: { annotations: { a: "x*", b: "" } }, want: false },
    { given: { annotations: { a: "x*", c: "" }, labels: { b: "" } }, want: false },
    { given: { annotations: { a: "x*", d: "1" }, labels: { b: "" } }, want: false },
    { given: { annotations: null }, want: false },
  ])("selects $given: $want", ({ given, want }) => {
    expect(termsOf(placed({ policies: [selective] }, pod({}, given)))).toEqual(want ? [term(onDemand)] : []);
  });
});

describe("a workload's entries", () => {
  const placement = { workloads: { app: [entry("Hard", arm), entry("Hard", big)] } };

  test.each([
    { given: [], want: [term(arm), term(big)] },
    {
      given: [term(zoneA), {}, term(zoneB)],
      want: [term(zoneA, arm), term(zoneA, big), {}, term(zoneB, arm), term(zoneB, big)],
    },
    {
      given: [term(big, zoneA), byName],
      want: [term(big, zoneA), { ...byName, ...term(arm) }, { ...byName, ...term(big) }],
    },
  ])("combine pairwise with $given", ({ given, want }) => {
    expect(termsOf(placed(placement, pod(requiring(...given))))).toEqual(want);
  });

  test("come before the policies", () => {
    expect(termsOf(placed({ ...placement, policies: [policy] }, pod()))).toEqual([
      term(arm, notSpot),
      term(big, notSpot),
    ]);
  });

  test("add the preferences that the pod lacks", () => {
    const held = { weight: 1, preference: term(arm) };
    const given = pod({ affinity: { nodeAffinity: { [PREFERRED]: [held] } } });
    const workloads = { app: [entry("Soft", arm), { ...entry("Soft", big), weight: 9 }] };
    expect(placed({ workloads }, given).spec.affinity).toEqual({
      nodeAffinity: { [PREFERRED]: [held, { weight: 9, preference: term(big) }] },
    });
  });

  test("are not found on the prototype", () => {
    expect(placed(placement, pod({}, { name: "constructor" })).spec.affinity).toBeUndefined();
  });
});

describe("kinds", () => {
  const placement = {
    workloads: { app: [entry("Hard", arm)] },
    policies: [{ ...policy, when: { labels: { on: "pod" } } }],
  };
  const inSpec = (template) => ({ spec: { template } });
  const build = (apiVersion, kind, wrap, spec) => ({
    apiVersion,
    kind,
    metadata: { name: "app" },
    ...wrap({ metadata: { name: "other", labels: { on: "pod" } }, spec }),
  });

  test.each([
    ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].map((kind) => ["apps/v1", kind, inSpec]),
    ["v1", "ReplicationController", inSpec],
    ["v1", "PodTemplate", (template) => ({ template })],
    ["batch/v1", "Job", inSpec],
    ["batch/v1", "CronJob", (template) => ({ spec: { jobTemplate: inSpec(template) } })],
  ])("%s %s is placed by its own name and its template's labels", (apiVersion, kind, wrap) => {
    const want = build(apiVersion, kind, wrap, requiring(term(arm, notSpot)));
    expect(placed(placement, build(apiVersion, kind, wrap, {}))).toEqual(want);
  });

  test.each([
    ["batch.volcano.sh/v1alpha1", "Job"],
    ["apps.kruise.io/v1beta1", "StatefulSet"],
  ])("%s %s is left alone", (apiVersion, kind) => {
    expect(placed(placement, build(apiVersion, kind, inSpec, {}))).toEqual(build(apiVersion, kind, inSpec, {}));
  });

  test.each([
    { apiVersion: "apps/v1", kind: "deployment", want: ["Did you mean apps/v1 Deployment?"] },
    { apiVersion: "extensions/v1beta1", kind: "DaemonSet", want: ["Did you mean apps/v1 DaemonSet?"] },
    { apiVersion: "apps/v1", kind: "Pod", want: ["Did you mean v1 Pod?"] },
    { apiVersion: "batch/v1", kind: "Job", want: [] },
    { apiVersion: "batch.volcano.sh/v1alpha1", kind: "Job", want: [] },
  ])("$apiVersion $kind gets the hints $want", ({ apiVersion, kind, want }) => {
    expect(misnamedWorkloads(resourcesIn([{ apiVersion, kind }])).map(({ hint }) => hint)).toEqual(want);
  });

  test("lists are opened, and a typed list gives its items their kind", () => {
    const { metadata, spec } = pod();
    const items = [pod(), { apiVersion: "v1", kind: "PodList", items: [{ metadata, spec }] }];
    const [first, inner] = placed(placement, { apiVersion: "v1", kind: "List", items }).items;
    expect([termsOf(first), termsOf(inner.items[0])]).toEqual([[term(arm)], [term(arm)]]);
  });
});

test.each([
  { given: { ...pod(), spec: undefined }, want: "spec is required" },
  { given: pod({ affinity: [] }), want: "spec.affinity must be a mapping" },
  { given: pod(requiring(term(expr("a", "in", "b")))), want: 'did you mean "In"?' },
  { given: pod({}, { annotations: { spot: false } }), want: '"spot" in annotations must be text, but is false' },
])("a malformed pod is refused: $want", ({ given, want }) => {
  const policies = [{ ...policy, unless: { annotations: { spot: "*" } } }];
  expect(faultsOf(() => placed({ policies }, given))).toMatchObject([
    { message: expect.stringContaining(want), line: 1 },
  ]);
});

describe("for any pod, entries and policies", () => {
  const check = (holds) =>
    fc.assert(
      fc.property(scenario(1), entries, ({ policies, pods: [given] }, app) => holds(given, policies, app)),
      { seed: 6, numRuns: 400 },
    );
  const hosts = (terms) => NODES.filter(({ name, labels }) => admits(terms, name, labels));

  test("placing again changes nothing", () => {
    check((given, policies, app) => {
      const once = placed({ policies, workloads: { app } }, given);
      expect(placed({ policies, workloads: { app } }, once)).toBe(once);
    });
  });

  test("Hard entries leave exactly the nodes that fitted and satisfy one of them", () => {
    check((given, _, app) => {
      const hard = app
        .filter(({ affinityType }) => affinityType === "Hard")
        .map((each) => term(...(each.all ?? [each]).map(({ key, op, values }) => ({ key, operator: op, values }))));
      const want = hosts(termsOf(given)).filter(({ name, labels }) => admits(hard, name, labels));
      expect(hosts(termsOf(placed({ workloads: { app } }, given)))).toEqual(want);
    });
  });

  test("policies after them let in no further node", () => {
    check((given, policies, app) => {
      const before = new Set(hosts(termsOf(placed({ workloads: { app } }, given))));
      const after = hosts(termsOf(placed({ policies, workloads: { app } }, given)));
      expect(after.filter((host) => !before.has(host))).toEqual([]);
    });
  });

  test("all but the node affinity stays, and so do the pod's preferences", () => {
    const rest = ({ spec: { affinity, ...spec }, ...others }) => [others, spec, affinity?.podAntiAffinity];
    const preferred = (object) => object.spec.affinity?.nodeAffinity?.[PREFERRED] ?? [];
    check((given, policies, app) => {
      const result = placed({ policies, workloads: { app } }, given);
      expect(rest(result)).toEqual(rest(given));
      expect(preferred(result).slice(0, preferred(given).length)).toEqual(preferred(given));
    });
  });
});
