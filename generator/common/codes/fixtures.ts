export const FIXTURES_CODES = {
  fixture: {
    meaning: "A fixture file is malformed.",
    cure: "Correct it at the place shown.",
  },
  "missing-cause": {
    meaning: "A case expects a refusal that did not come.",
    cure: "Correct the rule, or the case.",
  },
  "wrong-reason": {
    meaning: "A case would pass without showing anything: its change is ignored, or something else is refused.",
    cure: "Correct the path, the subresource or the base manifest.",
  },
  "other-warnings": {
    meaning: "A case's `warnings` lists one that did not come, or lacks one that did.",
    cure: "Correct the manifest, or the list.",
  },
  "not-stored": {
    meaning: "The object as stored differs from a case's `stored`.",
    cure: "Correct the default, or the case.",
  },
  "skipped-case": {
    meaning: "No CRD judges a case, or a fixture has a loaded kind under another group.",
    cure: "Correct its `apiVersion` or `output`, or add the CRD.",
  },
  "stray-field": {
    meaning: "A case is refused only for an unknown field that it does not name, or its `old` has one.",
    cure: "Correct the field's spelling, or name it under `rejected`.",
    path: "object",
  },
  "uncovered-rule": {
    meaning: "No fixture makes a rule pass, or none makes it fail.",
    cure: "Add a case, or run `test --suggest`.",
  },
  "min-coverage": {
    meaning: "Coverage is below `--min-coverage`.",
    cure: "Add cases for the uncovered rules.",
  },
} as const;
