export const MODELS_CODES = {
  "model-name": {
    meaning: "A group, version or kind cannot name a model's file.",
    cure: "Rename it.",
  },
  "model-path-clash": {
    meaning: "Two models would be one file.",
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
  "type-check-skipped": {
    meaning: "The fixtures were not checked against the models, since ts-morph is missing.",
    cure: "Use the npm package, not the single file.",
  },
};
