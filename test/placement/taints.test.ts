import { describe, expect, test } from "vitest";
import {
  checkClusterTaints,
  checkNodePoolTaints,
  controlPlaneTaint,
  noExecuteTaint,
  noScheduleTaint,
  preferNoScheduleTaint,
  taintedWorkerGroup,
} from "../../generator/placement/index.ts";
import { auditTaints } from "../../generator/placement/taints/audit.ts";
import { faultsOf, node, nodePool, sourceOf } from "./support.ts";

const [gpu, soft, evict] = [
  noScheduleTaint("gpu", "yes"),
  preferNoScheduleTaint("example.com/soft"),
  noExecuteTaint("gpu", "yes"),
];
const [current, older] = [controlPlaneTaint(), noScheduleTaint("node-role.kubernetes.io/master")];
const groups = [taintedWorkerGroup("md", []), taintedWorkerGroup("md-gpu", [gpu, soft])];

function cluster(taints, name = "lab") {
  const spec = { controlPlaneConfiguration: { taints }, workerNodeGroupConfigurations: groups };
  return { apiVersion: "anywhere.eks.amazonaws.com/v1alpha1", kind: "Cluster", metadata: { name }, spec };
}
const worker = (owner, taints) => node("w", {}, { taints }, { "cluster.x-k8s.io/owner-name": owner });
const pooled = (pool, taints) => node("k", { "karpenter.sh/nodepool": pool }, { taints });
const matches = { status: "matches", missing: [], extra: [] };
const differs = (missing, extra) => ({ status: "differs", missing, extra });

test("the constructors give what Kubernetes stores", () => {
  expect([gpu, soft, evict, current]).toStrictEqual([
    { key: "gpu", value: "yes", effect: "NoSchedule" },
    { key: "example.com/soft", effect: "PreferNoSchedule" },
    { key: "gpu", value: "yes", effect: "NoExecute" },
    { key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" },
  ]);
  expect(taintedWorkerGroup("a", [gpu])).toEqual({ name: "a", count: 1, taints: [gpu] });
  expect(taintedWorkerGroup("a", [], { count: 0 }).count).toBe(0);
});

test.each([
  { declared: undefined, given: [current], want: matches },
  { declared: null, given: [older], want: matches },
  { declared: undefined, given: [older, current], want: matches },
  { declared: undefined, given: undefined, want: differs([current], []) },
  { declared: undefined, given: [older, gpu], want: differs([], [gpu]) },
  { declared: [], given: undefined, want: matches },
  { declared: [], given: [current], want: differs([], [current]) },
  { declared: [gpu], given: [current], want: differs([gpu], [current]) },
])("a control plane that declares $declared and has $given", ({ declared, given, want }) => {
  const nodes = [current, older].map(({ key }) => node("cp", { [key]: "" }, { taints: given }));
  expect(checkClusterTaints(cluster(declared), nodes)).toMatchObject({ ok: want === matches, nodes: [want, want] });
});

test.each([
  { given: [], want: matches },
  { given: [current], want: differs([], [current]) },
])("a control plane with no workers that has $given", ({ given, want }) => {
  const nodes = [node("cp", { [current.key]: "" }, { taints: given })];
  expect(checkClusterTaints({ ...cluster(), spec: {} }, nodes).nodes).toMatchObject([want]);
});

test.each([
  { given: worker("lab-md-x7", undefined), want: { ...matches, owner: 'worker group "md"' } },
  {
    given: worker("lab-md-gpu-x7", [
      { ...soft, value: "" },
      { ...gpu, timeAdded: "2025-01-01T00:00:00Z" },
    ]),
    want: matches,
  },
  { given: worker("lab-md-gpu-x7", [soft, evict]), want: differs([gpu], [evict]) },
  { given: worker("lab-md-gpu-x7", [soft, noScheduleTaint("gpu")]), want: differs([gpu], [noScheduleTaint("gpu")]) },
  { given: worker("lab-mdx-x7", [gpu]), want: { status: "unowned" } },
  { given: worker("other-md-x7", []), want: { status: "unowned" } },
  { given: node("bare"), want: { status: "unowned" } },
])("a worker: $want.status (%#)", ({ given, want }) => {
  expect(checkClusterTaints(cluster(), { items: [given] }).nodes).toMatchObject([want]);
});

test.each([
  { given: pooled("a", [gpu]), want: matches },
  { given: pooled("a", [soft, gpu]), want: matches },
  { given: pooled("a", [soft]), want: differs([gpu], []) },
  { given: pooled("b", [soft]), want: differs([], [soft]) },
  { given: pooled("a", [gpu, noScheduleTaint("karpenter.sh/disrupted")]), want: matches },
  { given: pooled("a", [gpu, noScheduleTaint("karpenter.sh/disruption", "disrupting")]), want: matches },
  { given: pooled("a", [noScheduleTaint("karpenter.sh/disrupted")]), want: differs([gpu], []) },
  { given: pooled("a", [gpu, noExecuteTaint("karpenter.sh/unregistered")]), want: matches },
  { given: pooled("a", [noExecuteTaint("karpenter.sh/unregistered")]), want: matches },
  { given: pooled("b", [noExecuteTaint("karpenter.sh/disrupted")]), want: { status: "differs" } },
  { given: pooled("c", []), want: { status: "unowned" } },
])("a Karpenter node: $want.status (%#)", ({ given, want }) => {
  const pools = [nodePool("a", { taints: [gpu], startupTaints: [soft] }), nodePool("b")];
  expect(checkNodePoolTaints(pools, [given]).nodes).toMatchObject([want]);
});

test.each([
  { ignore: ["*"], want: matches },
  { ignore: ["example*", "gp?"], want: matches },
  { ignore: ["example.com/*"], want: differs([gpu], []) },
  { ignore: ["example", "gp.", "(gpu"], want: differs([gpu], [soft]) },
])("ignoring $ignore", ({ ignore, want }) => {
  const report = checkNodePoolTaints([nodePool("a", { taints: [gpu] })], [pooled("a", [soft])], { ignore });
  expect(report.nodes).toMatchObject([want]);
});

describe("the audit", () => {
  const audit = (declared, nodes) => auditTaints([sourceOf(declared)], [sourceOf(nodes)], {});

  test("names each node at its line, with what is missing and extra", () => {
    const cordon = noScheduleTaint("node.kubernetes.io/unschedulable");
    const nodes = [worker("lab-md-1", []), worker("lab-md-gpu-1", [soft, cordon]), pooled("gone", [])];
    expect(audit([cluster(), nodePool("a")], nodes).diagnostics).toMatchObject([
      {
        severity: "error",
        line: 3,
        message:
          'node "w" differs from worker group "md-gpu": missing gpu=yes:NoSchedule; extra node.kubernetes.io/unschedulable:NoSchedule',
        hint: expect.stringContaining("--ignore 'node.kubernetes.io/*'"),
      },
      { severity: "warning", line: 5, message: expect.stringContaining('node "k" belongs to no') },
    ]);
  });

  test("warns of an item of the node list that is no Node", () => {
    const { diagnostics } = audit([cluster()], [worker("lab-md-1", []), { ...node("n"), kind: "node" }]);
    expect(diagnostics).toMatchObject([{ severity: "warning", code: "not-a-node", line: 3 }]);
  });

  test("tells the control planes of several clusters apart", () => {
    const of = (name) => node(name, { [current.key]: "" }, {}, { "cluster.x-k8s.io/cluster-name": name });
    const { nodes } = audit([cluster([], "a"), cluster([gpu], "b")], [of("a"), of("b"), of("c")]);
    expect(nodes.map(({ status }) => status)).toEqual(["matches", "differs", "unowned"]);
  });

  test.each([
    { declared: [{ ...cluster(), apiVersion: "cluster.x-k8s.io/v1beta1" }], nodes: [node("n")], want: "no-cluster" },
    { declared: [cluster()], nodes: [{ apiVersion: "v1", kind: "List", items: [] }], want: "no-nodes" },
    { declared: [cluster([{ key: "a", effect: "Never" }])], nodes: [node("n")], want: "malformed-manifest" },
    { declared: [cluster()], nodes: [node("n", {}, { taints: "none" })], want: "malformed-manifest" },
  ])("refuses with $want (%#)", ({ declared, nodes, want }) => {
    expect(faultsOf(() => audit(declared, nodes))).toMatchObject([{ code: want }]);
  });
});
