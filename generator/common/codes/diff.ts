export const DIFF_CODES = {
  "breaking-change": {
    meaning: "A change refuses what was accepted, loses stored data, or is one that the server refuses.",
    cure: "Undo it, make it in a new version, or record it with `--waive`.",
  },
  "unknown-change": {
    meaning: "A change could be shown neither to break nor to be safe.",
    cure: "Check it by hand, then record it with `--waive`.",
  },
  "loosened-change": {
    meaning: "A change removes a check, so that the server accepts what it used to refuse.",
    cure: "Put the check back, or record it with `--fail-on loosened --waive`.",
  },
  "broken-object": {
    meaning: "The old CRDs accept an object of `--objects`, and the new ones refuse it or store it with a loss.",
    cure: "Change the object before the upgrade, or undo the change.",
    path: "object",
  },
  "unjudged-object": {
    meaning: "An object of `--objects` was not compared, because the old CRDs refuse it too.",
    cure: "Run `crdsmith validate` on it with the old CRDs.",
    path: "object",
  },
  "lossy-addition": {
    meaning: "A new field or version harms no present client, but a client that uses it loses data.",
    cure: "Give the served and the storage version the same fields, or convert with a webhook.",
  },
  "trusted-conversion": {
    meaning: "A webhook converts between versions, so what becomes of stored data was not checked.",
    cure: "Test the webhook with a round trip through each version.",
  },
  "never-installed": {
    meaning: "The old CRD would not install either, so this is not counted against the change.",
    cure: "Pass the cluster's version with `--kubernetes`, or run `crdsmith lint`.",
  },
} as const;

/** Each change names the check that found it. */
export const DIFF_CHECKS = [
  "crd",
  "upgrade",
  "name-clash",
  "names",
  "scope",
  "metadata",
  "conversion",
  "storage-version",
  "stored-data",
  "version",
  "deprecated",
  "selectable-fields",
  "presentation",
  "subresources",
  "type",
  "fields",
  "required",
  "other-keys",
  "embedded",
  "enum",
  "range",
  "multiple-of",
  "size",
  "pattern",
  "format",
  "default",
  "nullable",
  "list-type",
  "combinations",
  "rules",
  "description",
  "other",
] as const;

export type CheckName = (typeof DIFF_CHECKS)[number];
