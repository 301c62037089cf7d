export const RULES_CODES = {
  "malformed-label": { meaning: "A label key, value or domain is malformed." },
  "misspelt-label": { meaning: "A label in the config looks like a misspelling of one of Karpenter's." },
  "duplicate-label": { meaning: "A label is listed twice." },
  "duplicate-domain": { meaning: "A domain is listed twice." },
  "duplicate-target": { meaning: "A target is listed twice." },
  "bad-target": { meaning: "A target is neither a string nor a map, or cannot take rules." },
  "no-target": {
    meaning: "A domain or denied label reaches no field of any CRD.",
    cure: "Name the fields under `targets`.",
  },
  "rule-misfit": { meaning: "A named rule does not fit the schema, or could never hold." },
  "doubtful-rule": { meaning: "A named rule always holds, makes a field unusable, or meets a limit of the server." },
  "rule-conflict": {
    meaning: "A field already has another rule with the same message.",
    cure: "Change the message, or set `replace: true`.",
  },
  "no-translation": { meaning: "A rule [cannot be written as a policy](house-rules.md#rules-with-no-translation)." },
  "rule-options": {
    meaning: "The CRD has the same rule with other options, such as `reason`.",
    cure: "Set `replace: true` to overwrite it.",
  },
};
