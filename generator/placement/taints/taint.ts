import * as z from "zod/mini";

const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"] as const;
export type TaintEffect = (typeof EFFECTS)[number];

export interface Taint {
  key: string;
  value?: string;
  effect: TaintEffect;
}

/** An entry of an EKS Anywhere Cluster's `workerNodeGroupConfigurations`. */
export interface WorkerGroup {
  name: string;
  count: number;
  machineGroupRef?: { kind: string; name: string };
  labels?: Record<string, string>;
  taints: Taint[];
}

export const CONTROL_PLANE_ROLE = "node-role.kubernetes.io/control-plane";
/** What kubeadm called the control plane up to Kubernetes 1.24. */
export const MASTER_ROLE = "node-role.kubernetes.io/master";
export const CORDON_KEY = "node.kubernetes.io/unschedulable";

function taint(key: string, value: string | null | undefined, effect: TaintEffect): Taint {
  return value ? { key, value, effect } : { key, effect };
}

export function noScheduleTaint(key: string, value?: string): Taint {
  return taint(key, value, "NoSchedule");
}

export function preferNoScheduleTaint(key: string, value?: string): Taint {
  return taint(key, value, "PreferNoSchedule");
}

export function noExecuteTaint(key: string, value?: string): Taint {
  return taint(key, value, "NoExecute");
}

/** The taint that kubeadm gives a control-plane node. */
export function controlPlaneTaint(): Taint {
  return noScheduleTaint(CONTROL_PLANE_ROLE);
}

/** A worker group for an EKS Anywhere Cluster, with one node unless `options` gives a count. */
export function taintedWorkerGroup(
  name: string,
  taints: readonly Taint[],
  options: Partial<Omit<WorkerGroup, "name" | "taints">> = {},
): WorkerGroup {
  return { name, ...options, count: options.count ?? 1, taints: [...taints] };
}

/** `dedicated=gpu:NoSchedule`, as kubectl writes it. Two taints are the same if this is. */
export function formatTaint({ key, value, effect }: Taint): string {
  return `${key}${value ? `=${value}` : ""}:${effect}`;
}

export const taintsShape = z.nullish(
  z.array(z.object({ key: z.string(), value: z.nullish(z.string()), effect: z.enum(EFFECTS) })),
);

/** Without `timeAdded`, empty values and repeats. */
export function readTaints(written: z.infer<typeof taintsShape>): Taint[] {
  const taints = (written ?? []).map(({ key, value, effect }) => taint(key, value, effect));
  return [...new Map(taints.map((each) => [formatTaint(each), each])).values()];
}
