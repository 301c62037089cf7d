import type { Requirement } from "../karpenter/requirements.ts";

export const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
export const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

type Requirements = readonly Requirement[] | null | undefined;

/** A node selector term, as a manifest may write it. The server reads null as an empty term. */
export type Term = { matchExpressions?: Requirements; matchFields?: Requirements } | null;

export function expressionsOf(term: Term | undefined): readonly Requirement[] {
  return term?.matchExpressions ?? [];
}

/** An empty term matches no node, so adding anything to one would widen the affinity. */
export function isEmptyTerm(term: Term): boolean {
  return expressionsOf(term).length === 0 && !term?.matchFields?.length;
}

/** The order of values, and their repeats, make no difference. */
export function isSameRequirement(a: Requirement, b: Requirement): boolean {
  if (a.key !== b.key || a.operator !== b.operator) return false;
  const [left, right] = [new Set(a.values), new Set(b.values)];
  return left.size === right.size && [...left].every((value) => right.has(value));
}

export function holds(term: Term | undefined, requirement: Requirement): boolean {
  return expressionsOf(term).some((held) => isSameRequirement(held, requirement));
}

/**
 * The terms that a node satisfies if it satisfies one of `terms` and one of `alternatives`. A term that holds a whole
 * alternative already says that much and stays as it is, which is why narrowing twice adds nothing.
 */
export function narrow(terms: readonly Term[], alternatives: readonly (readonly Requirement[])[]): readonly Term[] {
  if (alternatives.length === 0) return terms;
  if (terms.length === 0) return alternatives.map((matchExpressions) => ({ matchExpressions }));
  return terms.flatMap((term) => {
    const additions = alternatives.map((alternative) => alternative.filter((wanted) => !holds(term, wanted)));
    if (isEmptyTerm(term) || additions.some((added) => added.length === 0)) return [term];
    return additions.map((added) => ({ ...term, matchExpressions: [...expressionsOf(term), ...added] }));
  });
}
