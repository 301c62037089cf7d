export const FIXTURES_CODES = {
  fixture: {
    meaning: "A fixture file is malformed.",
    cure: "Correct it at the place shown.",
  },
  "missing-cause": {
    meaning: "A case expects a refusal that did not come.",
    cure: "Correct the rule, or the case.",
  },
  "not-stored": {
    meaning: "The object as stored differs from a case's `stored`.",
    cure: "Correct the default, or the case.",
  },
  "skipped-case": {
    meaning: "No loaded CRD defines the API group of a case.",
    cure: "Correct its `apiVersion`, or add the CRD.",
  },
  "uncovered-rule": {
    meaning: "No fixture makes a rule pass, or none makes it fail.",
    cure: "Add a case, or run `test --suggest`.",
  },
  "min-coverage": {
    meaning: "Coverage is below `--min-coverage`.",
    cure: "Add cases for the uncovered rules.",
  },
};
