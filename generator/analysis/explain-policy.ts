import { causeDiagnostic } from "../admission/diagnostics.ts";
import { policyCause, policyWarning } from "../admission/policy-outcomes.ts";
import type { LocatedCause, PolicyOutcome } from "../admission/types.ts";
import { childrenOf, type Expr } from "../cel/ast.ts";
import { CelError, Optional, type Value } from "../cel/values.ts";
import type { Diagnostic } from "../common/diagnostic.ts";
import type { Json, JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { BareList, BareMap } from "../crd/cel-bare.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { Evaluator } from "./evaluation.ts";
import { type DecidingPart, decidingParts, definitionOf, linesOf } from "./explain.ts";

type Condition = NonNullable<PolicyOutcome["condition"]>;

/** The way to a list or object, by its identity. */
function pathTo(wanted: Json, json: Json): JsonPath | undefined {
  if (json === wanted) return [];
  if (typeof json !== "object" || json === null) return undefined;
  for (const [step, child] of Array.isArray(json) ? json.entries() : Object.entries(json)) {
    const rest = pathTo(wanted, child);
    if (rest) return [step, ...rest];
  }
  return undefined;
}

/** The first place in the object that a part reads, or else the entry that it was looking at. */
function placeOf({ expr, variables, entries }: DecidingPart, condition: Condition, kubernetes: Kubernetes): JsonPath {
  const evaluator = new Evaluator(kubernetes);
  const { object } = condition.values;
  const within = (holder: Value | undefined, key: Value): JsonPath | undefined => {
    const value = holder instanceof Optional ? holder.value : holder;
    const isData = value instanceof BareMap || value instanceof BareList;
    const path = isData && object instanceof BareMap ? pathTo(value.json, object.json) : undefined;
    if (!path || key instanceof CelError) return path;
    return [...path, typeof key === "bigint" ? Number(key) : String(key)];
  };
  const search = (node: Expr): JsonPath | undefined => {
    const defined = definitionOf(node, condition.definitions);
    if (defined) return search(defined);
    const resultOf = (part: Expr): Value => evaluator.evaluate(part, variables).value;
    const isAccess = node.kind === "select" || node.kind === "has" || node.kind === "index";
    const own = isAccess && within(resultOf(node.operand), node.kind === "index" ? resultOf(node.index) : node.field);
    return own || childrenOf(node).map(search).find(Boolean);
  };
  const entry = entries.map(({ range, key }) => within(range, key)).findLast(Boolean);
  const read = search(expr);
  const isInEntry = read && (entry ?? []).every((step, at) => step === read[at]);
  return (isInEntry ? read : entry) ?? [];
}

/** Where in the object a policy's outcome belongs, and which parts of its expression decided it. */
function explain(
  { condition, result, ifApplied }: PolicyOutcome,
  kubernetes: Kubernetes,
): { path: JsonPath; hint?: string } {
  if (!condition || (result === "undecided" && ifApplied === undefined)) return { path: [] };
  const parts = decidingParts(condition.expr, condition, kubernetes, condition.definitions);
  // In `a || b`, the last term is mostly the demand, and those before it the exemptions.
  const path = parts.map((part) => placeOf(part, condition, kubernetes)).findLast(({ length }) => length > 0);
  return { path: path ?? [], hint: linesOf(parts).join("\n") };
}

/** Any other cause comes back as it is. */
export function explainDenial(cause: LocatedCause, kubernetes: Kubernetes): LocatedCause {
  return cause.policy ? { ...cause, ...explain(cause.policy, kubernetes) } : cause;
}

/** An error for each outcome that denies a manifest or may do so, and a warning for each whose binding only warns. */
export function outcomeDiagnostics(
  outcomes: readonly PolicyOutcome[],
  manifest: Located<unknown>,
  kubernetes: Kubernetes,
): Diagnostic[] {
  const told = new Set<string>();
  const isDenied = outcomes.some(({ action, result }) => action === "deny" && result !== "undecided");
  return outcomes.flatMap((policy): Diagnostic[] => {
    // Any denial settles what is undecided.
    if (policy.action === "none" || (isDenied && policy.result === "undecided")) return [];
    const cause = explainDenial(policyCause(policy), kubernetes);
    // One doubt may hang over each validation of a policy.
    const key = `${policy.action} ${cause.message} ${cause.hint}`;
    if (told.has(key)) return [];
    told.add(key);
    const denial = causeDiagnostic(cause, manifest);
    if (policy.action === "deny") return [denial];
    const code = policy.result === "undecided" ? denial.code : "policy-warning";
    return [{ ...denial, severity: "warning", code, message: policyWarning(policy) }];
  });
}
