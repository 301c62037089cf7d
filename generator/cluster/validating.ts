import type { LocatedCause, PolicyOutcome } from "../admission/types.ts";
import type { Exchange } from "./exchange.ts";
import { Dispatch, policiesOf, type Review, type Ruling } from "./policies/dispatch.ts";
import { POLICY_GROUP } from "./policies/spec.ts";
import { bareRefusal, Refusal, UNKNOWABLE } from "./refusal.ts";

const CODES: Readonly<Record<string, number>> = { Forbidden: 403, RequestEntityTooLarge: 413 };

function nameOf({ policy, binding }: PolicyOutcome): string {
  return `ValidatingAdmissionPolicy '${policy}'${binding === undefined ? "" : ` with binding '${binding}'`}`;
}

function causeOf(policy: Ruling): LocatedCause {
  const [reason, said] =
    policy.result === "undecided"
      ? ["Unknowable", `is undecided: its verdict depends on ${policy.message}`]
      : ["", `denied request: ${policy.message}`];
  return { field: "", reason, message: `${nameOf(policy)} ${said}`, path: [], policy };
}

/** The refusal lists every denial, of which a real server gives one. Any denial settles what is undecided. */
function runPolicies(write: Review, exchange: Exchange): void {
  const { server, request, kind } = exchange;
  const source = request.policies ?? { server, isPartial: false };
  const policies = policiesOf(source.server);
  // So that a bad policy can always be mended.
  if (policies.length === 0 || kind.crd.group === POLICY_GROUP) return;
  const dispatch = new Dispatch(write, exchange, source);
  const rulings = policies.flatMap((policy) => dispatch.rulings(policy));
  for (const ruling of rulings) {
    request.onPolicy?.(ruling);
    if (ruling.action === "warn" && ruling.result !== "undecided")
      exchange.warnings.push(`Validation failed for ${nameOf(ruling)}: ${ruling.message}`);
  }
  const against = rulings.filter(({ action }) => action === "deny");
  const denials = against.filter(({ result }) => result !== "undecided");
  if (denials[0]) throw new Refusal(CODES[denials[0].reason ?? ""] ?? 422, denials.map(causeOf), write.object);
  if (against.length > 0) throw new Refusal(UNKNOWABLE, against.map(causeOf), write.object);
}

/** Validating admission, the last step before storage. It throws a `Refusal`, or adds to the exchange's warnings. */
export function review(write: Review, exchange: Exchange): void {
  const { kind, resource, name, request, server } = exchange;
  if (write.operation === "CREATE" && kind.isTerminating) {
    const reason = "create not allowed while custom resource definition is terminating";
    if (server.kubernetes.has("terminatingAdmission"))
      throw bareRefusal("Forbidden", `${resource} "${name}" is forbidden: ${reason}`);
    if (request.verb === "create") throw bareRefusal("MethodNotAllowed", reason);
  }
  runPolicies(write, exchange);
}
