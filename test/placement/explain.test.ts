import fc from "fast-check";
import { expect, test } from "vitest";
import { groupBy } from "../../generator/common/group.ts";
import { explainPlacement } from "../../generator/placement/explain/explain.ts";
import { NODES, scenario } from "./arbitraries.ts";
import {
  admits,
  configOf,
  expr,
  node,
  nodePool,
  placed,
  pod,
  requiring,
  resourcesIn,
  term,
  termsOf,
} from "./support.ts";

const config = configOf({
  domains: [{ name: "cloud.io", labels: ["gpu", "cpu", { name: "tier", values: ["gold"] }] }],
});
const explain = (objects, given = config) => explainPlacement(given, resourcesIn(objects));
const causes = (workload, host) => explain([workload, host]).explanations[0].hosts[0].reasons.map(({ cause }) => cause);
const needs = (...expressions) => requiring(term(...expressions));
const [ARCH, CAPACITY] = ["kubernetes.io/arch", "karpenter.sh/capacity-type"];
const gpu = { key: "gpu", value: "yes", effect: "NoSchedule" };

const pool = nodePool(
  "general",
  {
    nodeClassRef: { group: "vendor.io", kind: "VendorClass", name: "default" },
    requirements: [
      expr(ARCH, "In", "amd64", "arm64"),
      expr("cloud.io/cpu", "Gte", "4"),
      expr("cloud.io/cpu", "Lt", "7"),
      expr("rack", "Exists"),
      expr("room", "NotIn", "1"),
    ],
    startupTaints: [gpu],
  },
  { team: "shop" },
);

test.each([
  { given: {}, want: [] },
  { given: { nodeSelector: { [ARCH]: "arm64", team: "shop", "karpenter.sh/nodepool": "general" } }, want: [] },
  {
    given: { nodeSelector: { [CAPACITY]: "spot", "topology.kubernetes.io/zone": "a", "cloud.io/gpu": "t4" } },
    want: [],
  },
  { given: { nodeSelector: { rack: "any", "vendor.io/size": "big", "vendor.io/vendorclass": "default" } }, want: [] },
  { given: { nodeSelector: { "beta.kubernetes.io/arch": "s390x" } }, want: ["requirement"] },
  { given: { nodeSelector: { team: "ops" } }, want: ["label"] },
  { given: { nodeSelector: { "vendor.io/vendorclass": "other" } }, want: ["label"] },
  {
    given: { nodeSelector: { custom: "x", "cloud.io/unlisted": "x", "cloud.io/tier": "tin" } },
    want: ["label", "label", "label"],
  },
  { given: { nodeSelector: { "kubernetes.io/hostname": "n1" } }, want: ["label"] },
  {
    given: needs(expr("custom", "NotIn", "x"), expr("cloud.io/gpu", "DoesNotExist"), expr("room", "DoesNotExist")),
    want: [],
  },
  { given: needs(expr("custom", "Exists")), want: ["label"] },
  { given: needs(expr(CAPACITY, "DoesNotExist")), want: ["label"] },
  { given: needs(expr("rack", "DoesNotExist")), want: ["requirement"] },
  { given: needs(expr("cloud.io/cpu", "NotIn", "4", "5")), want: [] },
  { given: needs(expr("cloud.io/cpu", "Gt", "4"), expr("cloud.io/cpu", "NotIn", "5", "6")), want: ["requirement"] },
  { given: needs(expr("cloud.io/cpu", "Lt", "4")), want: ["requirement"] },
  { given: { nodeSelector: { [ARCH]: "amd64" }, ...needs(expr(ARCH, "In", "arm64")) }, want: ["requirement"] },
  { given: requiring({}, term(expr("custom", "Exists")), term(expr("team", "Exists"))), want: [] },
  { given: requiring({}), want: ["requirement"] },
  { given: requiring({ matchFields: [expr("metadata.name", "In", "general")] }), want: ["name"] },
  { given: { nodeName: "general" }, want: ["name"] },
])("a NodePool and $given: $want", ({ given, want }) => {
  expect(causes(pod(given), pool)).toEqual(want);
});

test.each([
  { given: {}, taint: gpu, want: ["taint"] },
  { given: {}, taint: { ...gpu, effect: "PreferNoSchedule" }, want: [] },
  { given: { tolerations: [gpu] }, taint: gpu, want: [] },
  { given: { tolerations: [{ operator: "Exists" }] }, taint: gpu, want: [] },
  { given: { tolerations: [{ key: "gpu" }] }, taint: gpu, want: ["taint"] },
  { given: { tolerations: [{ key: "gpu" }] }, taint: { key: "gpu", effect: "NoExecute" }, want: [] },
  { given: { tolerations: [{ key: "gpu", operator: "Exists", effect: "NoExecute" }] }, taint: gpu, want: ["taint"] },
  ...[
    { operator: "Gt", bound: "900", value: "950", want: [] },
    { operator: "Gt", bound: "950", value: "950", want: ["taint"] },
    { operator: "Lt", bound: "1000", value: "950", want: [] },
    { operator: "Lt", bound: "900", value: "950", want: ["taint"] },
    { operator: "Gt", bound: "900", value: "0950", want: ["taint"] },
    { operator: "Lt", bound: "900", value: "", want: ["taint"] },
  ].map(({ operator, bound, value, want }) => ({
    given: { tolerations: [{ key: "gpu", operator, value: bound }] },
    taint: { ...gpu, value },
    want,
  })),
  { given: { tolerations: [{ key: "other", operator: "Exists" }] }, taint: gpu, want: ["taint"] },
])("$given and the taint $taint: $want", ({ given, taint, want }) => {
  expect(causes(pod(given), node("n1", {}, { taints: [taint] }))).toEqual(want);
  expect(causes(pod(given), nodePool("p", { taints: [taint] }))).toEqual(want);
});

const daemonSet = {
  apiVersion: "apps/v1",
  kind: "DaemonSet",
  metadata: { name: "d" },
  spec: { template: { spec: {} } },
};
test.each([
  { given: pod({ nodeName: "n1" }), spec: { taints: [gpu] }, want: [] },
  { given: pod({ nodeName: "n1" }), spec: { taints: [{ ...gpu, effect: "NoExecute" }] }, want: ["taint"] },
  { given: pod({ nodeName: "n2" }), spec: {}, want: ["name"] },
  { given: pod({ nodeSelector: { [ARCH]: "amd64" } }), spec: {}, want: ["label"] },
  { given: pod(), spec: { unschedulable: true }, want: ["taint"] },
  { given: daemonSet, spec: { unschedulable: true }, want: [] },
])("a Node with $spec: $want (%#)", ({ given, spec, want }) => {
  expect(causes(given, node("n1", {}, spec))).toEqual(want);
});

test.each([
  { given: [pod(), pool], want: [] },
  { given: [pod({ nodeSelector: { a: "b" } }), pool], want: ["no-host"] },
  { given: [pod(), { ...pool, apiVersion: "hypershift.openshift.io/v1beta1" }], want: ["no-host"] },
  { given: [pool], want: ["no-workloads"] },
])("the findings are $want (%#)", ({ given, want }) => {
  expect(explain(given).diagnostics.map(({ code }) => code)).toEqual(want);
});

test("a Node, and a static pool with the same labels, fit where the placed pod's terms admit them", () => {
  const nodes = NODES.filter(({ name }) => name === "n1");
  const pools = nodes.map(({ labels }) => nodePool("p", {}, labels));
  const hosts = [
    ...nodes.map(({ name, labels }) => node(name, labels)),
    ...pools.map((each) => ({ ...each, spec: { ...each.spec, replicas: 1 } })),
  ];
  fc.assert(
    fc.property(scenario(1), ({ policies, pods: [given] }) => {
      const terms = termsOf(placed({ policies }, given));
      const want = ["n1", "new"].flatMap((name) => nodes.map(({ labels }) => admits(terms, name, labels)));
      const { explanations } = explain([given, ...hosts], { domains: [], placement: { policies } });
      expect(explanations[0].hosts.map(({ fits }) => fits)).toEqual(want);
    }),
    { seed: 6, numRuns: 60 },
  );
});

test("a summary counts the hosts that the table lists, and quotes it", () => {
  const hosts = [
    ...NODES.map(({ labels }, index) =>
      node(`n${index}`, labels, { taints: index % 3 ? [] : [gpu], unschedulable: index % 7 === 0 }),
    ),
    ...NODES.slice(0, 12).map(({ labels }, index) => nodePool(`p${index}`, { taints: index % 3 ? [] : [gpu] }, labels)),
  ];
  const others = fc.record(
    {
      nodeName: fc.constantFrom("", "", "n3"),
      nodeSelector: fc.constant({ zone: "5" }),
      tolerations: fc.constant([gpu]),
    },
    { requiredKeys: [] },
  );
  const counts = (verdicts) => {
    const byOutcome = [...groupBy(verdicts, ({ kind, fits }) => `${kind} ${fits}`)];
    return Object.fromEntries(
      byOutcome.map(([key, group]) => [key, group.reduce((sum, { count = 1 }) => sum + count, 0)]),
    );
  };
  fc.assert(
    fc.property(scenario(4), others, ({ policies, pods }, spec) => {
      const resources = resourcesIn([...pods.map((each) => ({ ...each, spec: { ...each.spec, ...spec } })), ...hosts]);
      const [table, summary] = [undefined, 0].map(
        (mostPairs) =>
          explainPlacement({ domains: [], placement: { policies } }, resources, { mostPairs }).explanations,
      );
      for (const [index, { hosts: groups }] of summary.entries()) {
        expect(counts(groups)).toEqual(counts(table[index].hosts));
        expect(table[index].hosts).toEqual(
          expect.arrayContaining(groups.map(({ count, examples, ...first }) => first)),
        );
      }
    }),
    { seed: 6, numRuns: 40 },
  );
});
