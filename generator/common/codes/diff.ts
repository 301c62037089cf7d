export const DIFF_CODES = {
  "breaking-change": {
    meaning: "A change refuses what was accepted.",
    cure: "Undo it, or make it in a new version.",
  },
  "unknown-change": {
    meaning: "A change could be shown neither to break nor to be safe.",
    cure: "Check it by hand.",
  },
};
