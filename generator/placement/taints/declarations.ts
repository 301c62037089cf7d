import * as z from "zod/mini";
import type { Located } from "../../common/located.ts";
import { checkShape } from "../../config/check-shape.ts";
import { NODE_POOL_LABEL, type Node, type NodePool } from "../nodes.ts";
import { MALFORMED } from "../resources.ts";
import {
  CONTROL_PLANE_ROLE,
  controlPlaneTaint,
  formatTaint,
  MASTER_ROLE,
  noScheduleTaint,
  readTaints,
  type Taint,
  taintsShape,
} from "./taint.ts";

export const OWNER_NAME = "cluster.x-k8s.io/owner-name";
const OWNER_KIND = "cluster.x-k8s.io/owner-kind";
const CLUSTER_NAME = "cluster.x-k8s.io/cluster-name";
/** What EKS Anywhere calls a worker group that has no name. */
const DEFAULT_GROUP = "md-0";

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

export interface Cluster {
  name: string;
  /** Undefined where kubeadm's default holds. */
  controlPlaneTaints: Taint[] | undefined;
  groups: { name: string; taints: Taint[] }[];
}

export function readCluster(source: Located<unknown>): Cluster {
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

function controlPlaneDeclaration(clusters: readonly Cluster[], node: Node): Declaration | undefined {
  const named = node.annotations.get(CLUSTER_NAME) ?? node.annotations.get(OWNER_NAME);
  const cluster = clusters.length === 1 ? clusters[0] : clusters.find(({ name }) => name === named);
  if (!cluster) return undefined;
  const owner = "the control plane";
  if (cluster.controlPlaneTaints) return { owner, taints: cluster.controlPlaneTaints, optional: [] };
  // kubeadm has set the one, the other, and in 1.24 both.
  const [current, older] = [controlPlaneTaint(), noScheduleTaint(MASTER_ROLE)];
  const hasOlder = node.taints.map(formatTaint).includes(formatTaint(older));
  return { owner, taints: hasOlder ? [] : [current], optional: [current, older] };
}

function workerDeclaration(clusters: readonly Cluster[], node: Node): Declaration | undefined {
  const machineSet = node.annotations.get(OWNER_NAME) ?? "";
  const [longest] = clusters
    .flatMap((cluster) => cluster.groups.map((group) => ({ group, prefix: `${cluster.name}-${group.name}-` })))
    .filter(({ prefix }) => machineSet.startsWith(prefix))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  return longest && { owner: `worker group "${longest.group.name}"`, taints: longest.group.taints, optional: [] };
}

/** What the NodePools, or else the Clusters, declare for a node. Undefined if it belongs to none. */
export function declarationFor(
  node: Node,
  clusters: readonly Cluster[],
  pools: readonly NodePool[],
): Declaration | undefined {
  const pool = pools.find(({ name }) => name === node.labels.get(NODE_POOL_LABEL));
  if (pool) return { owner: `NodePool "${pool.name}"`, taints: pool.taints, optional: pool.startupTaints };
  return isControlPlane(node) ? controlPlaneDeclaration(clusters, node) : workerDeclaration(clusters, node);
}
