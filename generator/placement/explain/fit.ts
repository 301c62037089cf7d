import * as z from "zod/mini";
import { checkShape } from "../../config/check-shape.ts";
import type { Workload } from "../pods.ts";
import { labelMap, MALFORMED, textMapShape } from "../resources.ts";
import { formatTaint, type Taint } from "../taints/taint.ts";
import { expressionsOf, isEmptyTerm, type Requirement, type Term } from "../terms.ts";
import { CORDON_KEY, type Host, type Reason } from "./host.ts";

const text = z.nullish(z.string());
const tolerationShape = z.object({ key: text, operator: text, value: text, effect: text });
type Toleration = z.infer<typeof tolerationShape>;

const podShape = z.object({
  spec: z.object({
    nodeName: text,
    nodeSelector: textMapShape,
    hostNetwork: z.nullish(z.boolean()),
    tolerations: z.nullish(z.array(tolerationShape)),
  }),
});

/** What a pod asks of its node. */
export interface Demands {
  nodeName: string | undefined;
  selector: readonly Requirement[];
  terms: readonly Term[];
  tolerations: readonly Toleration[];
}

/** What the DaemonSet controller adds to its pods. */
function daemonTolerations(hostNetwork: boolean): Toleration[] {
  const tolerate = (effect: string, conditions: string[]): Toleration[] =>
    conditions.map((condition) => ({ key: `node.kubernetes.io/${condition}`, operator: "Exists", effect }));
  return [
    ...tolerate("NoExecute", ["not-ready", "unreachable"]),
    ...tolerate("NoSchedule", ["disk-pressure", "memory-pressure", "pid-pressure"]),
    ...tolerate("NoSchedule", hostNetwork ? ["network-unavailable"] : []),
    { key: CORDON_KEY, operator: "Exists", effect: "NoSchedule" },
  ];
}

export function readDemands({ resource, pod }: Workload, terms: readonly Term[]): Demands {
  const { spec } = checkShape(podShape, pod, MALFORMED);
  const added = resource.kind === "DaemonSet" ? daemonTolerations(spec.hostNetwork ?? false) : [];
  return {
    nodeName: spec.nodeName || undefined,
    selector: [...labelMap(spec.nodeSelector)].map(([key, value]) => ({ key, operator: "In", values: [value] })),
    terms,
    tolerations: [...(spec.tolerations ?? []), ...added],
  };
}

function tolerates({ key, operator, value, effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === "Exists" || ((operator || "Equal") === "Equal" && (value ?? "") === (taint.value ?? ""));
}

function taintConflicts({ nodeName, tolerations }: Demands, host: Host): Reason[] {
  // A pod with a nodeName skips the scheduler, which alone minds NoSchedule.
  return host.taints
    .filter(({ effect }) => effect === "NoExecute" || (effect === "NoSchedule" && nodeName === undefined))
    .filter((taint) => !tolerations.some((toleration) => tolerates(toleration, taint)))
    .map((taint) => ({ cause: "taint", message: `does not tolerate ${formatTaint(taint)}` }));
}

function termConflicts(term: Term, alongside: readonly Requirement[], host: Host): Reason[] {
  if (isEmptyTerm(term)) return [{ cause: "requirement", message: "an empty term matches no node" }];
  return [
    ...host.labelConflicts([...alongside, ...expressionsOf(term)]),
    ...host.nameConflicts(term?.matchFields ?? []),
  ];
}

function affinityConflicts({ selector, terms }: Demands, host: Host): Reason[] {
  const ofSelector = host.labelConflicts(selector);
  // A pool may be able to satisfy the selector and a term, yet not both on one node.
  const byTerm = terms.map((term) => termConflicts(term, ofSelector.length > 0 ? [] : selector, host));
  if (byTerm.some((reasons) => reasons.length === 0)) return ofSelector;
  const numbered = byTerm.flatMap((reasons, index) =>
    reasons.map(({ cause, message }) => ({
      cause,
      message: terms.length > 1 ? `${message} (term ${index + 1})` : message,
    })),
  );
  return [...ofSelector, ...numbered];
}

/** Why a host cannot take a pod; empty if it can. */
export function conflicts(demands: Demands, host: Host): Reason[] {
  const { nodeName } = demands;
  if (nodeName !== undefined && (host.kind !== "Node" || host.name !== nodeName)) {
    return [{ cause: "name", message: `nodeName binds the pod to ${JSON.stringify(nodeName)}` }];
  }
  return [...affinityConflicts(demands, host), ...taintConflicts(demands, host)];
}
