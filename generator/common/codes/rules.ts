export const RULES_CODES = {
  "malformed-label": {
    meaning: "A label key, value or domain is not one that Kubernetes takes.",
    cure: "Correct its spelling.",
  },
  "misspelt-label": {
    meaning: "A node label in the config is one slip from a label of Karpenter or one of its providers.",
    cure: "Correct it, or `ignore` this if the label is your own.",
  },
  "duplicate-label": {
    meaning: "A label is listed twice.",
    cure: "Keep one.",
  },
  "duplicate-domain": {
    meaning: "A domain is listed twice.",
    cure: "Merge the two.",
  },
  "duplicate-target": {
    meaning: "A target is listed twice.",
    cure: "Keep one.",
  },
  "bad-target": {
    meaning: "A target is neither a string nor a map, or cannot take rules.",
    cure: "Point it at a label key or a map of labels.",
  },
  "no-target": {
    meaning: "A domain or denied label reaches no field of any CRD.",
    cure: "Name the fields under `targets`.",
  },
  "rule-misfit": {
    meaning: "A named rule does not fit the schema: a field is missing or of the wrong type, or it could never hold.",
    cure: "Correct the entry, or limit it with `versions`.",
  },
  "doubtful-rule": {
    meaning: "A named rule always holds, makes a field unusable, or meets a limit of the server.",
    cure: "Change the entry or the schema, as the message says.",
  },
  "rule-conflict": {
    meaning: "A field already has another rule with the same message.",
    cure: "Change the message, or set `replace: true`.",
  },
  "no-translation": {
    meaning: "A rule has `enforcedBy: policy`, but no policy can refuse just what it would in the CRD.",
    cure: "Write the rule another way, as the hint says, or enforce it in the CRD.",
  },
  "rule-options": {
    meaning:
      "The CRD has the same rule with another `reason`, `fieldPath` or the like, so the config's is not applied.",
    cure: "Set `replace: true` to overwrite it.",
  },
};
