import * as z from "zod/mini";
import { checkShape } from "../../config/check-shape.ts";
import { integerOf, type Requirement } from "../../karpenter/requirements.ts";
import type { NodeAffinity, Workload } from "../pods.ts";
import { labelMap, MALFORMED, textMapShape } from "../resources.ts";
import { CORDON_KEY, type Taint } from "../taints/taint.ts";
import { expressionsOf, type Term } from "../terms.ts";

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

/** What a pod asks of its node. Pods that agree in this have the same hosts. */
export interface Demands {
  nodeName: string | undefined;
  selector: readonly Requirement[];
  terms: readonly Term[];
  /** Its heaviest preferred term, which Karpenter first takes for a required one. */
  preference: readonly Requirement[];
  tolerations: readonly Toleration[];
  isDaemon: boolean;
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

export function readDemands({ resource, pod }: Workload, { required, preferred }: NodeAffinity): Demands {
  const { spec } = checkShape(podShape, pod, MALFORMED);
  const isDaemon = resource.kind === "DaemonSet";
  const [heaviest] = preferred.toSorted((a, b) => (b.weight ?? 0) - (a.weight ?? 0));
  return {
    nodeName: spec.nodeName || undefined,
    selector: [...labelMap(spec.nodeSelector)].map(([key, value]) => ({ key, operator: "In", values: [value] })),
    terms: required,
    preference: expressionsOf(heaviest?.preference),
    tolerations: [...(spec.tolerations ?? []), ...(isDaemon ? daemonTolerations(spec.hostNetwork ?? false) : [])],
    isDaemon,
  };
}

/** Stricter than a label's integer: no plus sign and no leading zero. */
function tolerationInteger(value: string): bigint | undefined {
  return /^(?:0|-?[1-9]\d*)$/.test(value) ? integerOf(value) : undefined;
}

function matches({ key, operator, value, effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  // These need a feature gate, which is taken to be on.
  if (operator === "Gt" || operator === "Lt") {
    const [number, bound] = [tolerationInteger(taint.value ?? ""), tolerationInteger(value ?? "")];
    return number !== undefined && bound !== undefined && (operator === "Gt" ? number > bound : number < bound);
  }
  return operator === "Exists" || ((operator || "Equal") === "Equal" && (value ?? "") === (taint.value ?? ""));
}

export function tolerates({ tolerations }: Demands, taint: Taint): boolean {
  return tolerations.some((toleration) => matches(toleration, taint));
}

export function repels(taint: Taint, demands: Demands): boolean {
  // A pod with a nodeName skips the scheduler, which alone minds NoSchedule.
  const counts = taint.effect === "NoExecute" || (taint.effect === "NoSchedule" && demands.nodeName === undefined);
  return counts && !tolerates(demands, taint);
}
