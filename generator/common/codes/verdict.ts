export const VERDICT_CODES = {
  invalid: {
    meaning: "The server refuses a value for its schema or metadata.",
    cure: "Correct the value.",
    path: "object",
  },
  "rule-failed": {
    meaning: "A CEL rule refuses a value.",
    cure: "Do as the rule's message says.",
    path: "object",
  },
  "unknown-field": {
    meaning: "An object has a field that its schema lacks.",
    cure: "Correct its spelling or indentation, or remove it.",
    path: "object",
  },
  "apply-refused": {
    meaning: "A create or replace takes a manifest, but server-side apply would refuse it.",
    cure: "Correct it at the place shown; most often, remove a key that has no value.",
    path: "object",
  },
  "lost-in-storage": {
    meaning:
      "A manifest has a value, or a served version has a field, that the CRD's storage version drops or changes.",
    cure: "Add the field to the storage version, or convert with a webhook.",
    path: "either",
  },
  "server-warning": {
    meaning: "The server accepts a manifest with this warning, as for a deprecated version.",
    cure: "Do as the warning says.",
    path: "object",
  },
  "no-verdict": {
    meaning: "The server's verdict depends on something that the input does not show.",
    cure: "Supply what the hint names, such as a dump with `managedFields`.",
    path: "object",
  },
  "no-old": {
    meaning: "A subresource is written, but `--old` lacks the object.",
    cure: "Add the stored object to `--old`.",
    path: "object",
  },
  "duplicate-old": {
    meaning: "`--old` has one object twice.",
    cure: "Keep one.",
    path: "object",
  },
  "ambiguous-old": {
    meaning: "A namespace is left out, so a manifest and the objects of `--old` can be paired in more than one way.",
    cure: "Set `metadata.namespace`, or give `--old` the objects of one namespace.",
    path: "object",
  },
  "unpaired-old": {
    meaning: "No manifest updates an object of `--old`.",
    cure: "Check its kind, namespace and name.",
    path: "object",
  },
  kubeconfig: {
    meaning: "The kubeconfig cannot be used.",
    cure: "Correct it at the place shown.",
  },
  "cluster-unreachable": {
    meaning: "The cluster gives no answer, or refuses the credentials.",
    cure: "Check the context, and log in again.",
  },
  "cluster-crd": {
    meaning: "The cluster lacks a CRD or has another form of it, so that kind is not replayed.",
    cure: "Apply the generated CRDs there first.",
  },
  "cluster-disagrees": {
    meaning: "The cluster and crdsmith give different verdicts on an object.",
    cure: "Look for a webhook or policy there; otherwise report it.",
  },
  "cluster-not-checked": {
    meaning: "The cluster gave no verdict on an object. If it gave none at all, this is an error.",
    cure: "Remove the cause that is named, such as a missing permission.",
  },
} as const;
