export const FIXTURES_CODES = {
  fixture: { meaning: "A fixture file is malformed." },
  "missing-cause": { meaning: "A case expects a refusal that did not come." },
  "wrong-reason": { meaning: "A case would pass without showing anything." },
  "other-warnings": { meaning: "The warnings differ from a case's `warnings`." },
  "not-stored": { meaning: "The object as stored differs from a case's `stored`." },
  "skipped-case": { meaning: "No CRD judges a case, or a fixture's kind belongs to another group." },
  "stray-field": { meaning: "A case depends on an unknown field that it does not name.", path: "object" },
  "uncovered-rule": { meaning: "No fixture makes a rule pass, or none makes it fail.", cure: "Try `test --suggest`." },
  "min-coverage": { meaning: "Coverage is below `--min-coverage`." },
} as const;
