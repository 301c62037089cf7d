export const DIFF_CODES = {
  "breaking-change": { meaning: "A change is [breaking](diff.md#effects)." },
  "unknown-change": { meaning: "A change could be shown neither to break nor to be safe." },
  "loosened-change": { meaning: "A change removes a check." },
  "broken-object": {
    meaning: "The new CRDs refuse an object of `--objects`, or lose some of its data.",
    path: "object",
  },
  "unjudged-object": { meaning: "The old CRDs already refuse an object of `--objects`.", path: "object" },
  "lossy-addition": {
    meaning: "A client that uses a new field or version would lose data.",
    cure: "Add the field to the storage version.",
  },
  "trusted-conversion": {
    meaning: "A conversion webhook is taken to lose no data.",
    cure: "Test it with a round trip.",
  },
  "never-installed": { meaning: "The old CRD would not install either.", cure: "Check `--kubernetes`." },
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
