import type { LocatedCause, PolicyOutcome } from "./types.ts";

function nameOf({ policy, binding }: PolicyOutcome): string {
  return `ValidatingAdmissionPolicy '${policy}'${binding === undefined ? "" : ` with binding '${binding}'`}`;
}

const undecided = (outcome: PolicyOutcome): string =>
  `${nameOf(outcome)} is undecided: its verdict depends on ${outcome.message}`;

/** For an outcome whose action is to deny. */
export function policyCause(policy: PolicyOutcome): LocatedCause {
  const isUndecided = policy.result === "undecided";
  const message = isUndecided ? undecided(policy) : `${nameOf(policy)} denied request: ${policy.message}`;
  return { field: "", reason: isUndecided ? "Unknowable" : "", message, path: [], policy };
}

/** For an outcome whose action is to warn. */
export function policyWarning(outcome: PolicyOutcome): string {
  if (outcome.result === "undecided") return undecided(outcome);
  return `Validation failed for ${nameOf(outcome)}: ${outcome.message}`;
}
