import type { Node } from "../nodes.ts";
import { noScheduleTaint, type Taint } from "../taints/taint.ts";
import { formatRequirement, type Requirement } from "../terms.ts";
import { satisfies } from "./labels.ts";

/** Why a host cannot take a pod. */
export interface Reason {
  cause: "requirement" | "label" | "taint" | "name";
  message: string;
}

/** A Node, or the nodes that a NodePool can launch. */
export interface Host {
  kind: "Node" | "NodePool";
  name: string;
  taints: readonly Taint[];
  /** Why its labels cannot satisfy all of these at once. */
  labelConflicts(requirements: readonly Requirement[]): Reason[];
  /** Why its name does not satisfy these `matchFields`. */
  nameConflicts(fields: readonly Requirement[]): Reason[];
}

export const CORDON_KEY = "node.kubernetes.io/unschedulable";

export function nodeHost({ name, labels, taints, isCordoned }: Node): Host {
  const lacksCordonTaint = isCordoned && !taints.some(({ key }) => key === CORDON_KEY);
  return {
    kind: "Node",
    name,
    taints: lacksCordonTaint ? [...taints, noScheduleTaint(CORDON_KEY)] : taints,
    labelConflicts: (requirements) =>
      requirements.flatMap((requirement): Reason[] => {
        const value = labels.get(requirement.key);
        if (satisfies(value, requirement)) return [];
        const found = value === undefined ? "no such label" : JSON.stringify(value);
        return [{ cause: "label", message: `needs ${formatRequirement(requirement)}, but the node has ${found}` }];
      }),
    nameConflicts: (fields) =>
      fields
        .filter((field) => !satisfies(field.key === "metadata.name" ? name : "", field))
        .map((field) => ({ cause: "name", message: `needs ${formatRequirement(field)}` })),
  };
}
