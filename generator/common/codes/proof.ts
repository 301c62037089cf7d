export const PROOF_CODES = {
  "derived-case": {
    meaning: "A rule fails a [derived case](fixtures.md#derived-cases).",
    cure: "If no patch changes the rule, report it.",
  },
  "label-refused": { meaning: "A label that the config allows is refused by another rule or keyword." },
  "no-valid-object": { meaning: "No valid object was found to try a rule in, so it was tried alone." },
  "rule-never-runs": {
    meaning: "A rule is only in versions that are not served, or follows a field that is never stored.",
  },
  "rule-unmet": { meaning: "No object was found that meets the named rules." },
  "rule-bypassed": { meaning: "The requests shown get around a rule." },
  "rule-freezes": { meaning: "A rule refuses every update of an object that was stored earlier." },
  "all-keys": { meaning: "A label rule and the config differ on the key shown.", cure: "Report it." },
  "not-proved": { meaning: "Something about the rules could not be proved.", cure: "Cover it with fixtures." },
  "pool-exceeds-claim": { meaning: "A NodePool may use a key that a NodeClaim may not." },
  "surviving-mutant": { meaning: "No case notices a small change to a rule." },
  "engines-disagree": { meaning: "A second CEL engine gives another answer, or none.", cure: "Report it." },
};
