import * as z from "zod/mini";
import { groupBy } from "../../common/group.ts";
import { getOwn } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { checkShape } from "../../config/check-shape.ts";
import { NODE_POOL_LABEL } from "../../karpenter/providers.ts";
import type { Node, NodePool } from "../nodes.ts";
import { MALFORMED } from "../resources.ts";
import {
  CONTROL_PLANE_ROLE,
  controlPlaneTaint,
  formatTaint,
  MASTER_ROLE,
  noScheduleTaint,
  readTaints,
  type Taint,
  type TaintEffect,
  taintsShape,
} from "./taint.ts";

export const OWNER_NAME = "cluster.x-k8s.io/owner-name";
const OWNER_KIND = "cluster.x-k8s.io/owner-kind";
const CLUSTER_NAME = "cluster.x-k8s.io/cluster-name";
/** What EKS Anywhere calls a worker group that has no name. */
const DEFAULT_GROUP = "md-0";
const UNREGISTERED = "karpenter.sh/unregistered";
/** Karpenter taints a node until it has registered, and once it is to go. */
const KARPENTER_TAINTS: Record<string, TaintEffect> = {
  [UNREGISTERED]: "NoExecute",
  "karpenter.sh/disrupted": "NoSchedule",
  // What releases before 1.0 called it.
  "karpenter.sh/disruption": "NoSchedule",
};

/** What is declared for one node. */
export interface Declaration {
  /** Such as `worker group "gpu"`. */
  owner: string;
  taints: readonly Taint[];
  /** Taints that may be there or not. */
  optional: readonly Taint[];
}

const clusterShape = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z.object({
    controlPlaneConfiguration: z.nullish(z.object({ taints: taintsShape })),
    workerNodeGroupConfigurations: z.nullish(z.array(z.object({ name: z.nullish(z.string()), taints: taintsShape }))),
  }),
});

export interface DeclaredCluster {
  name: string;
  /** Undefined where kubeadm's default holds. */
  controlPlaneTaints: Taint[] | undefined;
  groups: { name: string; taints: Taint[] }[];
}

export function readCluster(source: Located<unknown>): DeclaredCluster {
  const { metadata, spec } = checkShape(clusterShape, source, MALFORMED);
  const written = spec.controlPlaneConfiguration?.taints;
  return {
    name: metadata.name,
    controlPlaneTaints: written ? readTaints(written) : undefined,
    groups: (spec.workerNodeGroupConfigurations ?? []).map(({ name, taints }) => ({
      name: name || DEFAULT_GROUP,
      taints: readTaints(taints),
    })),
  };
}

function isControlPlane({ labels, annotations }: Node): boolean {
  return (
    labels.has(CONTROL_PLANE_ROLE) || labels.has(MASTER_ROLE) || annotations.get(OWNER_KIND) === "KubeadmControlPlane"
  );
}

function controlPlaneDeclaration(clusters: readonly DeclaredCluster[], node: Node): Declaration | undefined {
  const named = node.annotations.get(CLUSTER_NAME) ?? node.annotations.get(OWNER_NAME);
  const cluster = clusters.length === 1 ? clusters[0] : clusters.find(({ name }) => name === named);
  if (!cluster) return undefined;
  const owner = "the control plane";
  // With no workers it must take every pod, so EKS Anywhere leaves it untainted.
  const taints = cluster.controlPlaneTaints ?? (cluster.groups.length === 0 ? [] : undefined);
  if (taints) return { owner, taints, optional: [] };
  // kubeadm has set the one, the other, and in 1.24 both.
  const [current, older] = [controlPlaneTaint(), noScheduleTaint(MASTER_ROLE)];
  const hasOlder = node.taints.map(formatTaint).includes(formatTaint(older));
  return { owner, taints: hasOlder ? [] : [current], optional: [current, older] };
}

/** By the start of their machine sets' names: `<cluster>-<group>-`. */
function workerDeclarations(clusters: readonly DeclaredCluster[]): Map<string, Declaration> {
  return new Map(
    clusters.flatMap((cluster) =>
      cluster.groups.map(({ name, taints }) => [
        `${cluster.name}-${name}-`,
        { owner: `worker group "${name}"`, taints, optional: [] },
      ]),
    ),
  );
}

function workerDeclaration(workers: ReadonlyMap<string, Declaration>, node: Node): Declaration | undefined {
  const machineSet = node.annotations.get(OWNER_NAME) ?? "";
  const prefixes = [...machineSet.matchAll(/-/g)].map(({ index }) => machineSet.slice(0, index + 1));
  return prefixes.flatMap((prefix) => workers.get(prefix) ?? []).at(-1);
}

function poolDeclaration({ name, taints, startupTaints }: NodePool, node: Node): Declaration {
  const owner = `NodePool "${name}"`;
  const own = node.taints.filter(({ key, effect }) => getOwn(KARPENTER_TAINTS, key) === effect);
  // Karpenter copies the pool's taints to a node as it registers it.
  const isUnregistered = own.some(({ key }) => key === UNREGISTERED);
  return { owner, taints: isUnregistered ? [] : taints, optional: [...taints, ...startupTaints, ...own] };
}

/** Gives what the NodePools, or else the Clusters, declare for a node. Undefined if it belongs to none. */
export function indexDeclarations(
  clusters: readonly DeclaredCluster[],
  pools: readonly NodePool[],
): (node: Node) => Declaration | undefined {
  const poolsByName = groupBy<NodePool, string | undefined>(pools, ({ name }) => name);
  const workers = workerDeclarations(clusters);
  return (node) => {
    const [pool] = poolsByName.get(node.labels.get(NODE_POOL_LABEL)) ?? [];
    if (pool) return poolDeclaration(pool, node);
    return isControlPlane(node) ? controlPlaneDeclaration(clusters, node) : workerDeclaration(workers, node);
  };
}
