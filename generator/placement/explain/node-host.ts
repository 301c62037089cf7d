import { formatRequirement, satisfies } from "../../karpenter/requirements.ts";
import type { Node } from "../nodes.ts";
import { CORDON_KEY, noScheduleTaint } from "../taints/taint.ts";
import { type Offer, type PodHost, type Reason, schedulingConflicts } from "./fit.ts";

export type NodeHost = PodHost & Pick<Node, "labels">;

export function isNodeHost(host: PodHost): host is NodeHost {
  return host.kind === "Node";
}

export function hostOfNode({ name, labels, taints, isCordoned }: Node): NodeHost {
  const lacksCordonTaint = isCordoned && !taints.some(({ key }) => key === CORDON_KEY);
  const allTaints = lacksCordonTaint ? [...taints, noScheduleTaint(CORDON_KEY)] : taints;
  const offer: Offer = {
    name,
    taints: allTaints,
    labelConflicts: (requirements) =>
      requirements.flatMap((requirement): Reason[] => {
        const value = labels.get(requirement.key);
        if (satisfies(value, requirement)) return [];
        const found = value === undefined ? "no such label" : JSON.stringify(value);
        return [{ cause: "label", message: `needs ${formatRequirement(requirement)}, but the node has ${found}` }];
      }),
  };
  return { kind: "Node", name, labels, taints: allTaints, conflicts: (demands) => schedulingConflicts(demands, offer) };
}
