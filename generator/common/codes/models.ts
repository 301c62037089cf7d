export const MODELS_CODES = {
  "model-name": {
    meaning: "A group, version or kind cannot name the file of a model, a declaration or a JSON Schema.",
    cure: "Rename it.",
  },
  "model-path-clash": {
    meaning: "Two models, declarations or JSON Schemas would be one file.",
    cure: "Generate them into different folders.",
  },
  "model-broken": {
    meaning: "A model does not compile.",
    cure: "Report it.",
  },
  "model-disagrees": {
    meaning: "An accepted fixture does not fit its model.",
    cure: "Report it.",
  },
  "types-need-package": {
    meaning: "`output.types` needs the package json-schema-to-typescript, which the single file lacks.",
    cure: "Use the npm package, or install json-schema-to-typescript beside the single file.",
  },
  "type-check-skipped": {
    meaning: "The fixtures were not checked against the models, since ts-morph is missing.",
    cure: "Use the npm package, not the single file.",
  },
};
