export const MANIFESTS_CODES = {
  "not-a-manifest": {
    meaning: "A document has no `apiVersion` or no `kind`.",
    cure: "Add them, or leave the file out.",
  },
  "unknown-kind": {
    meaning: "No CRD has the kind that a manifest or the config names.",
    cure: "Correct the kind, or add its CRD.",
  },
  "unknown-version": {
    meaning: "A CRD does not serve the version that a manifest or the config names.",
    cure: "Use a served version.",
  },
};
