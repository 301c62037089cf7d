export const POLICIES_CODES = {
  "policy-denied": {
    meaning: "A ValidatingAdmissionPolicy refuses an object.",
    cure: "Do as the policy's message says.",
    path: "object",
  },
  "policy-warning": {
    meaning: "An object fails a policy whose binding only warns.",
    cure: "Do as the policy's message says.",
    path: "object",
  },
  "policy-undecided": {
    meaning: "A policy's verdict depends on the user, or on a parameter or Namespace that the input lacks.",
    cure: "Add what is lacking to the policies, or `ignore` this code for the kind.",
    path: "object",
  },
  "policy-invalid": {
    meaning: "The server refuses a policy, a binding, or a ConfigMap or Namespace that a policy reads.",
    cure: "Correct it at the place shown.",
  },
  "no-policies": {
    meaning: "`--policies` or the config's `policies` names no policy.",
    cure: "Check the path, and the command that wrote the files.",
  },
  "policy-unbound": {
    meaning: "A policy has no binding, or a binding has no policy, so it is not run.",
    cure: "Add the other, or correct `policyName`.",
  },
  "admission-not-run": {
    meaning: "A mutating policy or a webhook matches a kind that was judged, and crdsmith cannot run it.",
    cure: "Try the manifests with `kubectl apply --dry-run=server`, or `ignore` this code for the kind.",
  },
  "policy-unknown-field": {
    meaning: "A policy reads a field that no CRD that it matches has.",
    cure: "Correct its spelling.",
  },
  "policy-unguarded-field": {
    meaning: "A policy reads an optional field without `has()`, or an object that the operation leaves null.",
    cure: "Add the guard that the hint names.",
  },
  "policy-matches-nothing": {
    meaning: "A policy names a group, resource or version that no CRD that was read has.",
    cure: "Correct the rule, or give `lint` the CRD too.",
  },
  "policy-bypassed": {
    meaning: "The scale subresource, or another version, gets around a policy.",
    cure: "Match that too.",
  },
  "policy-blocks-deletion": {
    meaning: "A stored object that fails a policy cannot lose its finalizers.",
    cure: "Leave out objects that are being deleted, or let an unchanged value pass.",
  },
} as const;
