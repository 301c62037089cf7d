export const MANIFESTS_CODES = {
  "nothing-judged": {
    meaning: "The input is empty, as after a command that failed, or all of it was skipped. A pass would mean nothing.",
    cure: "Correct the path, or the command that makes the input. If there may be nothing, `ignore` this code.",
  },
  "not-a-manifest": {
    meaning: "A document has no `apiVersion` or no `kind`.",
    cure: "Add them, or leave the file out.",
  },
  "unknown-kind": {
    meaning: "Neither a CRD nor Kubernetes has the kind that a manifest or the config names.",
    cure: "Correct the kind, or add its CRD. For `validate`, an `ignore` entry with this code skips the kind.",
    path: "object",
  },
  "unknown-version": {
    meaning: "A CRD, or Kubernetes itself, does not serve the version that a manifest or the config names.",
    cure: "Use a served version.",
    path: "object",
  },
  "unknown-group": {
    meaning:
      "No CRD is in a group that the config names, or a manifest has a loaded or built-in kind under another group.",
    cure: "Correct the group, or add the group's CRDs. For `validate`, an `ignore` entry with this code skips the kind.",
    path: "object",
  },
  "missing-crd": {
    meaning: "A custom resource has no CRD.",
    cure: "Add its CRD, `--exclude` the file, `ignore` this code for the kind, or pass `--no-require-crds`.",
    path: "object",
  },
  "unchecked-built-in": {
    meaning: "A built-in kind, version or field is unknown, and the cluster is newer than crdsmith's table of them.",
    cure: "Check its spelling, or ask the cluster with `kubectl apply --dry-run=server`.",
    path: "object",
  },
  "unused-crd": {
    meaning:
      "A CRD among the manifests differs from an earlier one of its kind in the same folder, so a manifest must pass both.",
    cure: "`--exclude` the file that should not count, or name the CRDs with `--crds`.",
  },
  "ambiguous-crd": {
    meaning: "Several folders define a manifest's kind and are as near to it, and only some of their CRDs take it.",
    cure: "`--exclude` the CRDs that are for other clusters, or name the right ones with `--crds`.",
  },
  "completed-by-patch": {
    meaning: "A manifest lacks a required field that a kustomize patch supplies, so it is skipped.",
    cure: "Pipe the result of `kustomize build` in, to have it judged.",
    path: "object",
  },
  "encrypted-value": {
    meaning:
      "A SOPS file is wholly encrypted, or the CEL rules could not run for want of an encrypted value or a placeholder's.",
    cure: "Validate the output of `sops decrypt`, or use `--placeholders env`.",
    path: "object",
  },
  "unset-placeholder": {
    meaning: "Under `--placeholders env`, a variable without a default is not set. It is taken as empty, as in Flux.",
    cure: "Set it, write `${NAME:=default}`, or write `$${NAME}` for text that is to stay.",
    path: "object",
  },
  "bad-substitution": {
    meaning: "Under `--placeholders env`, a `${` starts nothing that Flux can read, or a value breaks the YAML.",
    cure: "Correct it, write `$${`, or annotate the object with `kustomize.toolkit.fluxcd.io/substitute: disabled`.",
    path: "object",
  },
  "unknown-label-value": {
    meaning: "A label's value is not among those that Karpenter or the config knows, or is not of the label's `type`.",
    cure: "Correct the value, or the label's entry in the config.",
    path: "object",
  },
  "unknown-label-key": {
    meaning:
      "A NodePool uses another provider's label, or a misspelt one. Karpenter takes it for a custom label, which narrows nothing.",
    cure: "Use the label of the pool's own provider.",
    path: "object",
  },
  "claim-refused": {
    meaning: "The API server takes a NodePool, but refuses the NodeClaims that Karpenter makes from it.",
    cure: "Shorten the name, use fewer labels, or let the NodeClaim's CRD allow what the message names.",
    path: "object",
  },
  "overlay-conflict": {
    meaning: "Two NodeOverlays of one weight set the price, or the same resource, of the same instance types.",
    cure: "Give them different weights, or requirements that exclude each other.",
    path: "object",
  },
  "karpenter-refuses": {
    meaning: "The API server takes a NodePool or NodeOverlay, but Karpenter's controller will not use it.",
    cure: "Correct what the message names.",
    path: "object",
  },
  "contradictory-requirements": {
    meaning: "No value of a label meets all that a NodePool or NodeOverlay requires of it.",
    cure: "Remove or widen one of the requirements.",
    path: "object",
  },
  "budget-schedule": {
    meaning: "A disruption budget's schedule does not parse, so Karpenter disrupts none of the pool's nodes.",
    cure: "Write five cron fields, such as `0 9 * * mon-fri`, or a shorthand such as `@daily`.",
    path: "object",
  },
  "unknown-node-class": {
    meaning: "The input has node classes, but not the one that a NodePool's `nodeClassRef` names.",
    cure: "Correct the reference, or add the node class to the input.",
    path: "object",
  },
} as const;
