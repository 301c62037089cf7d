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
  "rule-never-runs": {
    meaning: "A named rule or a label rule is only in versions that are not served.",
    cure: "Correct the entry's `versions` or `path`.",
  },
  "rule-unmet": {
    meaning: "With the config's named rules, no object was found that has their node. Without them, one was.",
    cure: "Remove what contradicts the rule.",
  },
  "rule-bypassed": {
    meaning: "The requests shown are all taken, and leave an object that breaks a named rule or a label rule.",
    cure: "Give every served version the field and the rule, and declare what is compared. Else `ignore` it.",
  },
  "rule-freezes": {
    meaning: "A rule refuses any update of an object that was stored earlier, even one that removes a finalizer.",
    cure: "Give every version the same defaults, or set the bound that the hint names.",
  },
  "all-keys": {
    meaning: "A label rule and the config differ on the key shown.",
    cure: "Report it.",
  },
  "not-proved": {
    meaning:
      "Something about the rules could not be proved; the message says why. Label rules that never run are an error.",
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
