import type { Operator, WrittenEntry } from "../config/placement-shape.ts";
import type { Requirement } from "../karpenter/requirements.ts";
import { PREFERRED, REQUIRED } from "./terms.ts";

export type NodeSelectorRequirement = { key: string; operator: Operator; values?: string[] };
export type NodeSelectorTerm = { matchExpressions: NodeSelectorRequirement[] };
export type PreferredSchedulingTerm = { weight: number; preference: NodeSelectorTerm };

/** A value for a pod's `spec.affinity`. */
export type Affinity = {
  nodeAffinity?: {
    requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms: NodeSelectorTerm[] };
    preferredDuringSchedulingIgnoredDuringExecution?: PreferredSchedulingTerm[];
  };
};

const DEFAULT_WEIGHT = 1;

/** As the server stores it: no `values` where there are none. */
export function toRequirement({ key, operator, values }: Requirement): NodeSelectorRequirement {
  return values?.length ? { key, operator, values: [...values] } : { key, operator };
}

function termOf(entry: WrittenEntry): NodeSelectorTerm {
  // The config's checks have made sure that an entry without `all` is an expression itself.
  const expressions = entry.all ?? [entry as NonNullable<WrittenEntry["all"]>[number]];
  return { matchExpressions: expressions.map(({ key, op, values }) => toRequirement({ key, operator: op, values })) };
}

export function hardTerms(entries: readonly WrittenEntry[]): NodeSelectorTerm[] {
  return entries.filter((entry) => entry.affinityType === "Hard").map(termOf);
}

export function softTerms(entries: readonly WrittenEntry[]): PreferredSchedulingTerm[] {
  return entries
    .filter((entry) => entry.affinityType === "Soft")
    .map((entry) => ({ weight: entry.weight ?? DEFAULT_WEIGHT, preference: termOf(entry) }));
}

/** The affinity of checked entries. */
export function affinityOf(entries: readonly WrittenEntry[]): Affinity {
  if (entries.length === 0) return {};
  const [hard, soft] = [hardTerms(entries), softTerms(entries)];
  return {
    nodeAffinity: {
      ...(hard.length > 0 && { [REQUIRED]: { nodeSelectorTerms: hard } }),
      ...(soft.length > 0 && { [PREFERRED]: soft }),
    },
  };
}
