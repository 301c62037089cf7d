export type { Affinity, NodeSelectorRequirement, NodeSelectorTerm, PreferredSchedulingTerm } from "./affinity.ts";
export {
  type AffinityEntry,
  type AffinityExpression,
  type AffinityOptions,
  buildAffinity,
  type LabelDomain,
} from "./build-affinity.ts";
export {
  checkClusterTaints,
  checkNodePoolTaints,
  type NodeTaints,
  type ObjectList,
  type TaintOptions,
  type TaintReport,
} from "./taints/compare.ts";
export {
  controlPlaneTaint,
  noExecuteTaint,
  noScheduleTaint,
  preferNoScheduleTaint,
  type Taint,
  type TaintEffect,
  taintedWorkerGroup,
  type WorkerGroup,
} from "./taints/taint.ts";
