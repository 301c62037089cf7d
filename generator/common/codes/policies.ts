export const POLICIES_CODES = {
  "policy-denied": { meaning: "A ValidatingAdmissionPolicy refuses an object.", path: "object" },
  "policy-warning": { meaning: "An object fails a policy whose binding only warns.", path: "object" },
  "policy-undecided": {
    meaning: "A policy's verdict [cannot be known offline](policies.md#what-cannot-be-known-offline).",
    path: "object",
  },
  "policy-invalid": { meaning: "The server refuses a policy, or its binding, ConfigMap or Namespace." },
  "no-policies": { meaning: "`--policies` or the config's `policies` names no policy." },
  "policy-unbound": { meaning: "A policy has no binding, or a binding has no policy." },
  "admission-not-run": {
    meaning:
      "A mutating policy or a webhook applies and cannot be run, or `diff` meets a policy that it does not compare.",
    cure: "Try `kubectl apply --dry-run=server`.",
  },
  "policy-unknown-field": { meaning: "A policy reads a field that none of its kinds has." },
  "policy-unguarded-field": {
    meaning: "A policy reads an optional field without `has()`, or an object that may be null.",
  },
  "policy-matches-nothing": { meaning: "A policy names a group, resource or version that no CRD has." },
  "policy-bypassed": { meaning: "The scale subresource, or another version, gets around a policy." },
  "policy-blocks-deletion": { meaning: "A stored object that fails a policy cannot lose its finalizers." },
} as const;
