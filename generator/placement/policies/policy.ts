import { ANY_VALUE, type PodSelector, type Policy } from "../../config/placement-shape.ts";
import { type NodeSelectorRequirement, toRequirement } from "../affinity.ts";
import { holds, isEmptyTerm, isSameRequirement, narrow, type Term } from "../terms.ts";

/** One entry of `when` or `unless`. */
export interface Condition {
  section: "annotations" | "labels";
  key: string;
  /** Undefined for any value. */
  value: string | undefined;
  /** True under `when`, false under `unless`. */
  wanted: boolean;
}

/** A policy as `place`, the native policy and the Kyverno policy all read it. */
export interface PolicyPlan {
  name: string;
  conditions: Condition[];
  require: NodeSelectorRequirement;
  alongside: NodeSelectorRequirement;
  /** A term that holds one of these is left alone. */
  sufficient: NodeSelectorRequirement[];
}

function conditionsOf(selector: PodSelector | undefined, wanted: boolean): Condition[] {
  return (["annotations", "labels"] as const).flatMap((section) =>
    Object.entries(selector?.[section] ?? {}).map(([key, value]) => {
      return { section, key, value: value === ANY_VALUE ? undefined : value, wanted };
    }),
  );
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

export function selects(policy: PolicyPlan, read: (condition: Condition) => string | undefined): boolean {
  return policy.conditions.every((condition) => {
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
  if (!a.wanted || a.section !== b.section || a.key !== b.key) return false;
  if (!b.wanted) return b.value === undefined || b.value === a.value;
  return a.value !== undefined && b.value !== undefined && a.value !== b.value;
}

/** False only where no pod can match both. */
export function canOverlap(first: PolicyPlan, second: PolicyPlan): boolean {
  return !first.conditions.some((a) => second.conditions.some((b) => rulesOut(a, b) || rulesOut(b, a)));
}
