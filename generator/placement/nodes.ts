import * as z from "zod/mini";
import type { Located } from "../common/located.ts";
import { checkShape } from "../config/check-shape.ts";
import { OPERATORS } from "../config/placement-shape.ts";
import type { PoolRequirement } from "../karpenter/requirements.ts";
import { labelMap, MALFORMED, textMapShape } from "./resources.ts";
import { readTaints, type Taint, taintsShape } from "./taints/taint.ts";

export interface Node {
  name: string;
  labels: ReadonlyMap<string, string>;
  annotations: ReadonlyMap<string, string>;
  taints: Taint[];
  isCordoned: boolean;
}

const POOL_OPERATORS = [...OPERATORS, "Gte", "Lte"] as const;

export interface NodePool {
  name: string;
  labels: ReadonlyMap<string, string>;
  requirements: readonly PoolRequirement[];
  nodeClass: { group?: string | undefined; kind?: string | undefined; name: string } | undefined;
  taints: Taint[];
  startupTaints: Taint[];
  /** Set in a static pool, which keeps so many nodes whatever pods there are. */
  replicas: number | undefined;
  limits: Readonly<Record<string, unknown>>;
  isDeleted: boolean;
  isUnready: boolean;
}

const nodeShape = z.object({
  metadata: z.object({ name: z.string(), labels: textMapShape, annotations: textMapShape }),
  spec: z.nullish(z.object({ taints: taintsShape, unschedulable: z.nullish(z.boolean()) })),
});

const nodeClaimShape = z.object({
  requirements: z.nullish(
    z.array(
      z.object({
        key: z.string(),
        operator: z.enum(POOL_OPERATORS),
        values: z.nullish(z.array(z.string())),
        minValues: z.nullish(z.int()),
      }),
    ),
  ),
  nodeClassRef: z.nullish(z.object({ group: z.optional(z.string()), kind: z.optional(z.string()), name: z.string() })),
  taints: taintsShape,
  startupTaints: taintsShape,
});

const nodePoolShape = z.object({
  metadata: z.object({ name: z.string(), deletionTimestamp: z.nullish(z.string()) }),
  status: z.nullish(z.object({ conditions: z.nullish(z.array(z.object({ type: z.string(), status: z.string() }))) })),
  spec: z.object({
    replicas: z.nullish(z.int()),
    limits: z.nullish(z.record(z.string(), z.unknown())),
    template: z.object({ metadata: z.nullish(z.object({ labels: textMapShape })), spec: z.nullish(nodeClaimShape) }),
  }),
});

export function readNode(source: Located<unknown>): Node {
  const { metadata, spec } = checkShape(nodeShape, source, MALFORMED);
  return {
    name: metadata.name,
    labels: labelMap(metadata.labels),
    annotations: labelMap(metadata.annotations),
    taints: readTaints(spec?.taints),
    isCordoned: spec?.unschedulable ?? false,
  };
}

export function readNodePool(source: Located<unknown>): NodePool {
  const pool = checkShape(nodePoolShape, source, MALFORMED);
  const { metadata, spec } = pool.spec.template;
  return {
    name: pool.metadata.name,
    labels: labelMap(metadata?.labels),
    requirements: spec?.requirements ?? [],
    nodeClass: spec?.nodeClassRef ?? undefined,
    taints: readTaints(spec?.taints),
    startupTaints: readTaints(spec?.startupTaints),
    replicas: pool.spec.replicas ?? undefined,
    limits: pool.spec.limits ?? {},
    isDeleted: Boolean(pool.metadata.deletionTimestamp),
    isUnready: (pool.status?.conditions ?? []).some(({ type, status }) => type === "Ready" && status !== "True"),
  };
}
