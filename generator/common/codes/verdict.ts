export const VERDICT_CODES = {
  invalid: { meaning: "The server refuses a value for its schema or metadata.", path: "object" },
  "rule-failed": { meaning: "A CEL rule refuses a value.", path: "object" },
  "unknown-field": { meaning: "An object has a field that its schema lacks.", path: "object" },
  "apply-refused": {
    meaning: "Server-side [apply](apply.md) would refuse a manifest that a create accepts.",
    path: "object",
  },
  "lost-in-storage": {
    meaning: "The [storage version](diff.md#stored-data) drops or changes a value.",
    path: "either",
  },
  "server-warning": { meaning: "The server accepts a manifest with this warning.", path: "object" },
  "no-verdict": { meaning: "The verdict depends on something that the input does not show.", path: "object" },
  "no-old": { meaning: "A subresource is written, but `--old` lacks the object.", path: "object" },
  "duplicate-old": { meaning: "`--old` has one object twice.", path: "object" },
  "ambiguous-old": { meaning: "A manifest and the objects of `--old` can be paired in several ways.", path: "object" },
  "unpaired-old": { meaning: "No manifest updates an object of `--old`.", path: "object" },
  kubeconfig: { meaning: "The kubeconfig cannot be used." },
  "cluster-unreachable": { meaning: "The cluster gives no answer, or refuses the credentials." },
  "cluster-crd": { meaning: "The cluster lacks a CRD, or has another form of it." },
  "cluster-disagrees": {
    meaning: "The cluster and crdsmith give different verdicts.",
    cure: "If no webhook or policy explains it, report it.",
  },
  "cluster-not-checked": { meaning: "The cluster gave no verdict on an object." },
} as const;
