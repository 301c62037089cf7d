import { describe, expect, test } from "vitest";
import { explainPlacement } from "../../generator/placement/explain/explain.ts";
import { unknownPlacementValues } from "../../generator/placement/known-values.ts";
import { configOf, expr, nodePool, PREFERRED, pod, requiring, resourcesIn, term } from "./support.ts";

// Each row follows the provisioner of kubernetes-sigs/karpenter, or the instance types of a provider.

const AWS = { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "main" };
const AZURE = { group: "karpenter.azure.com", kind: "AKSNodeClass", name: "main" };
const [ARCH, HOST, ZONE] = ["kubernetes.io/arch", "kubernetes.io/hostname", "topology.kubernetes.io/zone"];
const [CAPACITY, POOL, FAMILY] = [
  "karpenter.sh/capacity-type",
  "karpenter.sh/nodepool",
  `${AWS.group}/instance-family`,
];

function pool({
  nodeClassRef = AWS,
  requirements = [],
  taints = [],
  labels = {},
  metadata = {},
  status,
  ...spec
} = {}) {
  const base = nodePool("p", { nodeClassRef, requirements, taints }, labels);
  return { ...base, metadata: { ...base.metadata, ...metadata }, spec: { ...base.spec, ...spec }, status };
}

function causes(workload, host, domains = []) {
  const { explanations } = explainPlacement(configOf({ domains }), resourcesIn([workload, host]));
  return explanations[0].hosts[0].reasons.map(({ cause }) => cause);
}

const selecting = (key, value) => ({ nodeSelector: { [key]: value } });
const needs = (...expressions) => requiring(term(...expressions));
const onArch = (value) => term(expr(ARCH, "In", value));
const named = (operator) => ({ matchFields: [expr("metadata.name", operator, "n1")] });
const preferring = (preference, { affinity } = { affinity: {} }) => ({
  affinity: { nodeAffinity: { ...affinity.nodeAffinity, [PREFERRED]: [{ weight: 1, preference }] } },
});

describe("a pod that Karpenter passes over", () => {
  const daemonSet = (spec) => ({ apiVersion: "apps/v1", kind: "DaemonSet", spec: { template: { spec } } });

  test.each([
    { given: needs(expr(HOST, "NotIn", "n1")), want: ["label"] },
    { given: selecting("karpenter.sh/initialized", "true"), want: ["label"] },
    { given: selecting(`${AWS.group}/ec2nodeclass`, "main"), want: ["label"] },
    { given: needs(expr(`sub.${AWS.group}/x`, "DoesNotExist")), want: ["label"] },
    { given: requiring(onArch("arm64"), term(expr(CAPACITY, "In", "ondemand"))), want: ["label"] },
    { given: requiring(term(expr(POOL, "DoesNotExist")), onArch("arm64")), want: ["label"] },
    { given: preferring(term(expr(POOL, "DoesNotExist"))), want: ["label"] },
    { given: requiring(onArch("arm64"), named("In")), want: ["name"] },
    { given: requiring(named("NotIn")), want: ["name"] },
  ])("gets no node, yet lands on the nodes that there are (%#)", ({ given, want }) => {
    expect(causes(pod(given), pool())).toEqual(want);
    expect(causes(daemonSet(given), pool())).toEqual([]);
    expect(causes(pod(given), pool({ replicas: 2, labels: { [ARCH]: "arm64" } }))).toEqual([]);
  });
});

test.each([
  { given: needs(expr(CAPACITY, "In", "ondemand", "spot")), want: [] },
  { given: requiring(onArch("arm64"), term(expr(POOL, "DoesNotExist"))), want: [] },
  { given: preferring(term(expr(HOST, "In", "n1"))), want: [] },
  { given: selecting(ARCH, "x86_64"), want: ["label"] },
  { given: selecting("topology.ebs.csi.aws.com/zone", "a"), want: [] },
  { given: selecting("kubernetes.azure.com/mode", "user"), want: ["label"] },
  { given: needs(expr(FAMILY, "DoesNotExist")), want: ["label"] },
  { given: needs(expr(`${AWS.group}/instance-gpu-name`, "DoesNotExist")), want: [] },
  { given: needs(expr("team", "Exists"), expr("team", "NotIn", "a")), want: [] },
  ...[
    "topology.k8s.aws/zone-id",
    "topology.ebs.csi.aws.com/zone",
    "topology.ebs.csi.eks.amazonaws.com/zone",
    "eks.amazonaws.com/instance-family",
  ].map((key) => ({
    on: { nodeClassRef: { group: "eks.amazonaws.com", kind: "NodeClass", name: "default" } },
    given: selecting(key, "a"),
    want: [],
  })),
  { on: { nodeClassRef: AZURE }, given: selecting("kubernetes.azure.com/mode", "user"), want: [] },
  { on: { nodeClassRef: AZURE }, given: selecting("topology.disk.csi.azure.com/zone", "a"), want: [] },
  { on: { nodeClassRef: AZURE }, given: selecting("topology.ebs.csi.aws.com/zone", "a"), want: ["label"] },
  { on: { nodeClassRef: AZURE }, given: selecting(CAPACITY, "reserved"), want: ["label"] },
  { on: { nodeClassRef: AZURE }, given: selecting("kubernetes.io/os", "windows"), want: ["label"] },
  { on: { replicas: 2 }, given: selecting(ARCH, "arm64"), want: ["pool"] },
  { on: { replicas: 2, requirements: [expr("n", "Gt", "4")] }, given: needs(expr("n", "Gt", "3")), want: [] },
  { on: { replicas: 2, requirements: [expr("n", "Gt", "4")] }, given: needs(expr("n", "Gt", "5")), want: ["pool"] },
])("a provider's labels: $want (%#)", ({ on, given, want }) => {
  expect(causes(pod(given), pool(on))).toEqual(want);
});

test("a label of the config is well known only in the provider's own group", () => {
  const domains = [AWS.group, "example.com"].map((name) => ({ name, labels: ["new"] }));
  expect(domains.map(({ name }) => causes(pod(selecting(`${name}/new`, "x")), pool(), domains))).toEqual([
    [],
    ["label"],
  ]);
});

test.each([
  { given: { replicas: 0 }, want: ["pool"] },
  { given: { limits: { cpu: 0 } }, want: ["pool"] },
  { given: { limits: { memory: "0Gi" } }, want: ["pool"] },
  { given: { limits: { cpu: "500m", "nvidia.com/gpu": "0" } }, want: [] },
  { given: { metadata: { deletionTimestamp: "2026-01-01T00:00:00Z" } }, want: ["pool"] },
  { given: { status: { conditions: [{ type: "Ready", status: "False" }] } }, want: ["pool"] },
  { given: { status: { conditions: [{ type: "NodeRegistrationHealthy", status: "Unknown" }] } }, want: [] },
  { given: { requirements: [expr(CAPACITY, "In", "ondemand")] }, want: ["pool"] },
  { given: { requirements: [expr(HOST, "Exists")] }, want: ["pool"] },
  {
    given: { requirements: [expr(ARCH, "In", "amd64"), expr("beta.kubernetes.io/arch", "In", "arm64")] },
    want: ["pool"],
  },
  { given: { requirements: [expr(ZONE, "In", "a")], labels: { [ZONE]: "b" } }, want: ["pool"] },
  { given: { requirements: [expr("team", "In", "a"), expr("team", "In", "b")] }, want: [] },
  { given: { requirements: [{ ...expr("team", "In", "a", "b"), minValues: 2 }] }, want: ["pool"] },
  { given: { requirements: [{ ...expr(ARCH, "Exists"), minValues: 3 }] }, want: ["pool"] },
])("whether a pool can make a node at all: $want (%#)", ({ given, want }) => {
  expect(causes(pod(), pool(given))).toEqual(want);
});

test.each([
  { given: selecting(FAMILY, "m6"), want: ["requirement"] },
  { given: needs(expr(FAMILY, "NotIn", "m6", "c6")), want: ["requirement"] },
  { given: needs(expr(FAMILY, "NotIn", "m6")), want: [] },
  { given: selecting("node.kubernetes.io/instance-type", "m6.large"), want: ["requirement"] },
  { given: selecting(ZONE, "a"), want: [] },
])("minValues counts the values of the instance types that are left: $want (%#)", ({ given, want }) => {
  const requirements = [expr(FAMILY, "In", "c6", "m6", "r6"), expr(ZONE, "In", "a", "b")];
  expect(causes(pod(given), pool({ requirements: requirements.map((each) => ({ ...each, minValues: 2 })) }))).toEqual(
    want,
  );
});

test.each([
  { terms: ["arm64", "amd64"], prefers: "arm64", want: [] },
  { terms: ["arm64", "amd64"], prefers: "amd64", want: ["requirement"] },
  { terms: ["amd64", "arm64"], prefers: "amd64", want: [] },
  {
    terms: ["arm64", "amd64"],
    prefers: "arm64",
    taints: [{ key: "a", effect: "PreferNoSchedule" }],
    want: ["requirement"],
  },
])("terms are dropped before preferences: $want (%#)", ({ terms, prefers, taints, want }) => {
  const given = pod(preferring(onArch(prefers), requiring(...terms.map(onArch))));
  expect(causes(given, pool({ labels: { [ARCH]: "arm64" }, taints }))).toEqual(want);
});

test.each([
  { value: "spot", want: [] },
  { value: "ondemand", want: ["policies[0].require", "workloads.a[0]", "workloads.a[1].all[0]"] },
  { value: "own", domains: [{ name: "karpenter.sh", labels: [{ name: "capacity-type", values: ["own"] }] }], want: [] },
])("the capacity type $value in the config warns at $want", ({ value, domains, want }) => {
  const written = { key: CAPACITY, op: "In", values: [value] };
  const placement = {
    policies: [{ name: "p", require: expr(CAPACITY, "NotIn", value) }],
    workloads: { a: [written, { all: [written] }].map((entry) => ({ affinityType: "Hard", ...entry })) },
  };
  expect(unknownPlacementValues(configOf({ domains, placement }))).toMatchObject(
    want.map((at) => ({ severity: "warning", field: `placement.${at}.values[0]` })),
  );
});

describe("a label that Azure adds to every node", () => {
  const ROLE = "kubernetes.azure.com/role";
  const daemonSet = (spec) => ({ apiVersion: "apps/v1", kind: "DaemonSet", spec: { template: { spec } } });

  test.each([
    { given: daemonSet(selecting(ROLE, "agent")), want: [] },
    { given: daemonSet(selecting(ROLE, "master")), want: ["label"] },
    { given: daemonSet(needs(expr(ROLE, "DoesNotExist"))), want: ["label"] },
    { given: daemonSet(selecting("kubernetes.azure.com/ebpf-dataplane", "cilium")), want: [] },
    { given: daemonSet(selecting(ROLE, "agent")), host: { nodeClassRef: AWS }, want: ["label"] },
    { given: pod(selecting(ROLE, "agent")), want: ["label"] },
    { given: pod(selecting(ROLE, "agent")), host: { replicas: 1 }, want: [] },
    { given: pod(selecting(ROLE, "agent")), host: { labels: { [ROLE]: "agent" } }, want: [] },
  ])("%#: $want", ({ given, host, want }) => {
    expect(causes(given, pool({ nodeClassRef: AZURE, ...host }))).toEqual(want);
  });
});
