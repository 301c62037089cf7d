export const MODELS_CODES = {
  "model-name": { meaning: "A group, version or kind cannot be a file's name." },
  "model-path-clash": { meaning: "Two models or JSON Schemas would be one file." },
  "model-broken": { meaning: "A model does not compile.", cure: "Report it." },
  "model-disagrees": { meaning: "An accepted fixture does not fit its model.", cure: "Report it." },
  "types-need-package": { meaning: "`output.types` needs a package that the single file lacks." },
  "type-check-skipped": { meaning: "The type check of `test` needs a package that the single file lacks." },
};
