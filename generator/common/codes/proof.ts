export const PROOF_CODES = {
  "derived-case": {
    meaning: "A rule gives the wrong answer on a case that crdsmith made from the config.",
    cure: "Look for a patch that changes the rule; otherwise report it.",
  },
  "label-refused": {
    meaning: "A label that the config allows is refused by another rule or keyword.",
    cure: "Remove the label, or loosen what refuses it.",
  },
  "no-valid-object": {
    meaning: "No valid object was found to try a rule in, so the rule was tried alone.",
    cure: "Check that the schema can be met.",
  },
  "all-keys": {
    meaning: "A label rule and the config differ on the key shown.",
    cure: "Report it.",
  },
  "not-proved": {
    meaning:
      "Something about the label rules could not be proved; the message says why. Rules that never run are an error.",
    cure: "Cover it with fixtures.",
  },
  "pool-exceeds-claim": {
    meaning: "A NodePool may use a key that a NodeClaim may not.",
    cure: "Allow the key for NodeClaim, or deny it for NodePool; `targets` must list both of the pool's fields.",
  },
  "surviving-mutant": {
    meaning: "No case notices a small change to a rule.",
    cure: "Add a case at the boundary shown.",
  },
  "engines-disagree": {
    meaning: "A second CEL engine gives another answer, or none.",
    cure: "Report it.",
  },
};
