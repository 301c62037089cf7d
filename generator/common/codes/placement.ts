export const PLACEMENT_CODES = {
  "policy-name": {
    meaning: "A policy's name is not one that Kubernetes takes.",
    cure: "Use lower-case letters, digits and hyphens.",
  },
  "duplicate-policy": {
    meaning: "Two policies have one name.",
    cure: "Rename one.",
  },
  "namespace-name": {
    meaning: "A name in a policy's `namespaces`, or in `--namespace`, is not one that Kubernetes takes.",
    cure: "Write the namespace's name in full.",
  },
  "assumed-namespace": {
    meaning: "A policy selects by namespace, and a workload names none.",
    cure: "Pass `--namespace`, or set `metadata.namespace`. With an `ignore` entry, `default` is assumed.",
  },
  "affinity-entry": {
    meaning: "An affinity entry is malformed.",
    cure: "Give it `key` and `op`, or a list under `all`.",
  },
  "placement-values": {
    meaning: "The values of a requirement do not fit its operator or label.",
    cure: "Correct the values.",
  },
  "restricted-label": {
    meaning: "Placement uses a label that the config does not allow.",
    cure: "Use a listed label, or list this one.",
  },
  "denied-label": {
    meaning: "Placement uses a label that NodePools may not set.",
    cure: "Check that the nodes have it.",
  },
  "workload-name": {
    meaning: "A key of `placement.workloads` cannot be the name of a workload.",
    cure: "Correct the key.",
  },
  "no-native-policy": {
    meaning: "The config's Kubernetes version has no MutatingAdmissionPolicy.",
    cure: "Raise `kubernetes`, or leave `native` out of `placement.engines`.",
  },
  "malformed-manifest": {
    meaning: "A workload, node, pool or cluster has a value of the wrong type.",
    cure: "Correct it at the place shown.",
  },
  "not-a-workload": {
    meaning: "A kind looks like a workload, but is none that crdsmith places.",
    cure: "Correct its kind or `apiVersion`.",
  },
  "no-workloads": {
    meaning: "The input holds no workload to explain.",
    cure: "Add the workloads.",
  },
  "no-host": {
    meaning: "No node or pool of the input can host a workload.",
    cure: "Change what the reasons name.",
  },
  "hosts-grouped": {
    meaning: "`place --explain` has too many workloads and hosts to list every pair, so one host stands for a group.",
    cure: "Read `count` in each entry of `hosts`, or give fewer workloads at a time.",
  },
  "no-cluster": {
    meaning: "`--cluster` holds no EKS Anywhere Cluster or NodePool.",
    cure: "Correct the path.",
  },
  "no-nodes": {
    meaning: "`--nodes` holds no Node.",
    cure: "Use `kubectl get nodes -o json`.",
  },
  "not-a-node": {
    meaning: "`--nodes` holds another kind, which is passed over.",
    cure: "Leave it out.",
  },
  "taint-drift": {
    meaning: "A node's taints differ from those declared for it.",
    cure: "Correct the node or the declaration, or pass `--ignore`.",
  },
  "unowned-node": {
    meaning: "A node belongs to no declared group or pool.",
    cure: "Add its pool to `--cluster`.",
  },
};
