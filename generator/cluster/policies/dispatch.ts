import { policyCause, policyWarning } from "../../admission/policy-outcomes.ts";
import type { PolicyOutcome } from "../../admission/types.ts";
import { Unknown, type Value } from "../../cel/values.ts";
import type { VersionModel } from "../../crd/model.ts";
import { BuiltInKinds } from "../../kube/built-in-kinds.ts";
import type { Exchange, Policies, Review } from "../exchange.ts";
import { Refusal, UNKNOWABLE } from "../refusal.ts";
import { compilePolicy } from "./compile.ts";
import { type Decision, inDoubt, PolicyRun } from "./evaluate.ts";
import { RequestInputs } from "./inputs.ts";
import { allOf, matchedVersion, selects, type Target } from "./match.ts";
import { type BoundPolicy, type Installed, type PolicySource, policiesOf } from "./source.ts";
import { type BindingSpec, type MatchResources, POLICY_GROUP, type PolicySpec } from "./spec.ts";

const CODES: Readonly<Record<string, number>> = { Forbidden: 403, RequestEntityTooLarge: 413 };

type Ruling = PolicyOutcome & Pick<Decision, "reason">;

function misconfigured(problem: string): Decision {
  return { path: ["spec", "paramKind"], result: "errored", message: `failed to configure ${problem}`, isBinding: true };
}

function actionOn({ result, isBinding }: Decision, spec: PolicySpec, binding?: BindingSpec): Ruling["action"] {
  if (result === "passed" || (result === "errored" && spec.failurePolicy === "Ignore")) return "none";
  const actions = binding?.validationActions ?? [];
  if (isBinding || actions.includes("Deny")) return "deny";
  return actions.includes("Warn") ? "warn" : "none";
}

const doubtOf = (answer: true | Unknown): Unknown | undefined => (answer === true ? undefined : answer);

/** The policies' work on one request. */
class Dispatch {
  readonly #exchange: Exchange;
  readonly #source: PolicySource;
  readonly #target: Target;
  readonly #inputs: RequestInputs;

  constructor(review: Review, exchange: Exchange, source: PolicySource) {
    const { endpoint, kind, request, name } = exchange;
    const { subresource = "" } = request;
    this.#exchange = exchange;
    this.#source = source;
    this.#target = { version: endpoint.version, plural: kind.plural, subresource, operation: review.operation, name };
    this.#inputs = new RequestInputs(review, exchange, source);
  }

  rulings({ name: policy, spec, bindings, document }: BoundPolicy): Ruling[] {
    const match = spec.matchConstraints ?? {};
    const version = bindings.length > 0 ? matchedVersion(match, this.#target) : undefined;
    const isSelected = version !== undefined && this.#selectorsHold(match);
    if (!version || !isSelected) return [];
    const rule = (decision: Decision, binding?: Installed<BindingSpec>): Ruling => ({
      ...decision,
      policy,
      document,
      binding: binding?.name,
      action: actionOn(decision, spec, binding?.spec),
    });
    const unserved = this.#unservedParamKind(spec);
    if (unserved) return [inDoubt(rule(misconfigured(`policy: ${unserved}`)), doubtOf(isSelected))];
    return bindings.flatMap((binding) => {
      const { matchResources = {} } = binding.spec;
      const applies =
        matchedVersion(matchResources, this.#target) && allOf([isSelected, this.#selectorsHold(matchResources)]);
      if (!applies) return [];
      return this.#decisions(spec, binding.spec, version).map(({ doubt, ...decision }) =>
        inDoubt(rule(decision, binding), doubt ?? doubtOf(applies)),
      );
    });
  }

  #decisions(spec: PolicySpec, binding: BindingSpec, version: VersionModel): (Decision & { doubt?: Unknown })[] {
    const found = this.#inputs.parameters(spec, binding);
    if (typeof found === "string") return [misconfigured(`binding: ${found}`)];
    const compiled = compilePolicy(spec, this.#exchange.server.kubernetes);
    const run = (params: Value): Decision[] =>
      new PolicyRun(spec, compiled, this.#inputs.inputsFor(version, params, compiled.namedMetadata)).decisions();
    const isNeeded = spec.paramKind && binding.paramRef?.parameterNotFoundAction === "Deny";
    const lack = misconfigured("binding: no params found for policy binding with `Deny` parameterNotFoundAction");
    if (!(found instanceof Unknown)) return found.length === 0 && isNeeded ? [lack] : found.flatMap(run);
    // Where the lack of a parameter denies too, what fails with any parameter is settled.
    const isSettled = ({ result }: Decision): boolean =>
      !!isNeeded && spec.failurePolicy !== "Ignore" && result === "failed";
    return [...run(found), ...(isNeeded ? [lack] : [])].map((one) => (isSettled(one) ? one : { ...one, doubt: found }));
  }

  #selectorsHold({ namespaceSelector = {}, objectSelector = {} }: MatchResources): boolean | Unknown {
    const { objectLabels, namespaceLabels } = this.#inputs;
    const answers = objectLabels.map((labels) => selects(objectSelector, labels));
    const ofObject = answers.includes(true) || (answers.find(Boolean) ?? false);
    return allOf([ofObject, !namespaceLabels || selects(namespaceSelector, namespaceLabels)]);
  }

  #unservedParamKind({ paramKind }: PolicySpec): string | undefined {
    const { server, isPartial } = this.#source;
    if (!paramKind || isPartial) return undefined;
    const { apiVersion = "", kind = "" } = paramKind;
    if (server.kindOf(paramKind)?.endpoint(apiVersion)?.version.isServed) return undefined;
    if (new BuiltInKinds(server.kubernetes).has({ group: apiVersion.split("/")[0] as string, kind })) return undefined;
    const named = `${apiVersion.includes("/") ? "" : "/"}${apiVersion}, Kind=${kind}`;
    return `failed to find resource referenced by paramKind: '${named}'`;
  }
}

export function rulingsOn(write: Review, exchange: Exchange, source: PolicySource): Ruling[] {
  // So that a bad policy can always be mended.
  if (source.policies.length === 0 || exchange.kind.crd.group === POLICY_GROUP) return [];
  const dispatch = new Dispatch(write, exchange, source);
  return source.policies.flatMap((policy) => dispatch.rulings(policy));
}

/** The refusal lists every denial, of which a real server gives one. Any denial settles what is undecided. */
export function enforce(rulings: readonly Ruling[], { object }: Review, { request }: Exchange): void {
  for (const ruling of rulings) request.onPolicy?.(ruling);
  const against = rulings.filter(({ action }) => action === "deny");
  const denials = against.filter(({ result }) => result !== "undecided");
  if (denials[0]) throw new Refusal(CODES[denials[0].reason ?? ""] ?? 422, denials.map(policyCause), object);
  // Whoever listens decides what to make of a doubt.
  if (against.length > 0 && !request.onPolicy) throw new Refusal(UNKNOWABLE, against.map(policyCause), object);
}

/** Those that were sent to the server itself. */
export const STORED_POLICIES: Policies = {
  review(write, exchange) {
    const { server } = exchange;
    const rulings = rulingsOn(write, exchange, { server, policies: policiesOf(server), isPartial: false });
    exchange.warnings.push(...rulings.filter(({ action }) => action === "warn").map(policyWarning));
    enforce(rulings, write, exchange);
  },
};
