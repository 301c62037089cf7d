import { formatRequirement, type Requirement, satisfies } from "../../karpenter/requirements.ts";
import { formatTaint, type Taint } from "../taints/taint.ts";
import { expressionsOf, isEmptyTerm, type Term } from "../terms.ts";
import { type Demands, repels } from "./demands.ts";

/** Why a host cannot take a pod. */
export interface Reason {
  cause: "requirement" | "label" | "taint" | "name" | "pool";
  message: string;
}

/** A Node, or the nodes that a NodePool can launch. */
export interface PodHost {
  kind: "Node" | "NodePool";
  name: string;
  taints: readonly Taint[];
  /** Why it cannot take a pod; empty if it can. */
  conflicts(demands: Demands): Reason[];
}

/** What the scheduler would see of a node. */
export interface Offer {
  /** Undefined for a node that is yet to be launched. */
  name: string | undefined;
  taints: readonly Taint[];
  /** Why its labels cannot satisfy all of these at once. */
  labelConflicts(requirements: readonly Requirement[]): Reason[];
}

export const NAME_FIELD = "metadata.name";

function termConflicts(term: Term, alongside: readonly Requirement[], offer: Offer): Reason[] {
  if (isEmptyTerm(term)) return [{ cause: "requirement", message: "an empty term matches no node" }];
  const ofFields = (term?.matchFields ?? [])
    .filter((field) => !satisfies(field.key === NAME_FIELD ? offer.name : "", field))
    .map((field): Reason => ({ cause: "name", message: `needs ${formatRequirement(field)}` }));
  return [...offer.labelConflicts([...alongside, ...expressionsOf(term)]), ...ofFields];
}

function affinityConflicts({ selector, terms }: Demands, offer: Offer): Reason[] {
  const ofSelector = offer.labelConflicts(selector);
  // A pool may be able to satisfy the selector and a term, yet not both on one node.
  const byTerm = terms.map((term) => termConflicts(term, ofSelector.length > 0 ? [] : selector, offer));
  if (byTerm.some((reasons) => reasons.length === 0)) return ofSelector;
  const numbered = byTerm.flatMap((reasons, index) =>
    reasons.map(({ cause, message }) => ({
      cause,
      message: terms.length > 1 ? `${message} (term ${index + 1})` : message,
    })),
  );
  return [...ofSelector, ...numbered];
}

/** Why the scheduler would not put a pod on a node; empty if it would. */
export function schedulingConflicts(demands: Demands, offer: Offer): Reason[] {
  const { nodeName } = demands;
  if (nodeName !== undefined && offer.name !== nodeName) {
    return [{ cause: "name", message: `nodeName binds the pod to ${JSON.stringify(nodeName)}` }];
  }
  const ofTaints = offer.taints
    .filter((taint) => repels(taint, demands))
    .map((taint): Reason => ({ cause: "taint", message: `does not tolerate ${formatTaint(taint)}` }));
  return [...affinityConflicts(demands, offer), ...ofTaints];
}
