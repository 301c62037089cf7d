import { ANY_VALUE, type PodSelector, type Policy } from "../../config/placement-shape.ts";
import { type NodeSelectorRequirement, toRequirement } from "../affinity.ts";
import { holds, isEmptyTerm, isSameRequirement, narrow, type Term } from "../terms.ts";

export interface MetadataCondition {
  section: "annotations" | "labels";
  key: string;
  /** Undefined for any value. */
  value: string | undefined;
}

/** One entry of `when`, which is wanted, or of `unless`, which is not. */
export type Condition = (MetadataCondition | { section: "namespaces"; names: readonly string[] }) & { wanted: boolean };

/** A policy as `place` and every engine read it. */
export interface PolicyPlan {
  name: string;
  conditions: Condition[];
  require: NodeSelectorRequirement;
  alongside: NodeSelectorRequirement;
  /** A term that holds one of these is left alone. */
  sufficient: NodeSelectorRequirement[];
}

function conditionsOf(selector: PodSelector | undefined, wanted: boolean): Condition[] {
  const ofMetadata = (["annotations", "labels"] as const).flatMap((section) =>
    Object.entries(selector?.[section] ?? {}).map(([key, value]) => {
      return { section, key, value: value === ANY_VALUE ? undefined : value, wanted };
    }),
  );
  const names = selector?.namespaces;
  return names ? [{ section: "namespaces", names, wanted }, ...ofMetadata] : ofMetadata;
}

export function planPolicy(policy: Policy): PolicyPlan {
  const require = toRequirement(policy.require);
  const alongside = toRequirement(policy.alongside ?? policy.require);
  return {
    name: policy.name,
    conditions: [...conditionsOf(policy.when, true), ...conditionsOf(policy.unless, false)],
    require,
    alongside,
    sufficient: isSameRequirement(require, alongside) ? [require] : [require, alongside],
  };
}

/** With no `namespace`: whether it selects the pod in some namespace. */
export function selects(
  policy: PolicyPlan,
  namespace: string | undefined,
  read: (condition: MetadataCondition) => string | undefined,
): boolean {
  return policy.conditions.every((condition) => {
    if (condition.section === "namespaces") {
      return namespace === undefined || condition.wanted === condition.names.includes(namespace);
    }
    const found = read(condition);
    return condition.wanted === (found !== undefined && (condition.value ?? found) === found);
  });
}

/** A pod's required terms once the policy has selected it. */
export function applyPolicy(policy: PolicyPlan, terms: readonly Term[]): readonly Term[] {
  if (terms.length === 0) return [{ matchExpressions: [policy.require] }];
  return terms.flatMap((term) => {
    const isDone = isEmptyTerm(term) || policy.sufficient.some((requirement) => holds(term, requirement));
    return isDone ? [term] : narrow([term], [[policy.alongside]]);
  });
}

function rulesOut(a: Condition, b: Condition): boolean {
  if (!a.wanted) return false;
  if (a.section === "namespaces") {
    return b.section === "namespaces" && a.names.every((name) => b.names.includes(name) !== b.wanted);
  }
  if (a.section !== b.section || a.key !== b.key) return false;
  if (!b.wanted) return b.value === undefined || b.value === a.value;
  return a.value !== undefined && b.value !== undefined && a.value !== b.value;
}

/** False only where no pod can match both. */
export function canOverlap(first: PolicyPlan, second: PolicyPlan): boolean {
  return !first.conditions.some((a) => second.conditions.some((b) => rulesOut(a, b) || rulesOut(b, a)));
}
