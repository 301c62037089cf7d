import { checkOptions, refuseText } from "../../common/arguments.ts";
import { readEach } from "../../common/input-errors.ts";
import { valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { type Node, type NodePool, readNode, readNodePool } from "../nodes.ts";
import { type DeclaredCluster, indexDeclarations, readCluster } from "./declarations.ts";
import { formatTaint, type Taint } from "./taint.ts";

export interface TaintOptions {
  /** Taint keys to leave out on both sides. `*` stands for any text, slashes too, and `?` for one character. */
  ignore?: readonly string[] | undefined;
}

/** How one node compares with what is declared for it. */
export interface NodeTaints {
  node: string;
  /** "unowned" for a node that belongs to nothing, which is not compared. */
  status: "matches" | "differs" | "unowned";
  /** What it belongs to, in words. */
  owner?: string;
  missing: Taint[];
  extra: Taint[];
}

export interface TaintReport {
  /** True unless a node differs. */
  ok: boolean;
  /** In the order given. */
  nodes: NodeTaints[];
}

/** Kubernetes objects, or a list of them as kubectl or a client returns it. */
export type ObjectList = readonly object[] | { items: readonly object[] };

function globPattern(glob: string): RegExp {
  const escaped = glob.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
  return new RegExp(`^${escaped.replaceAll("?", ".").replace(/\*+/g, ".*")}$`);
}

export function compareTaints(
  nodes: readonly Node[],
  clusters: readonly DeclaredCluster[],
  pools: readonly NodePool[],
  { ignore = [] }: TaintOptions,
): TaintReport {
  const ignored = ignore.map(globPattern);
  const without = (taints: readonly Taint[], others: readonly Taint[]): Taint[] => {
    const known = new Set(others.map(formatTaint));
    return taints.filter((taint) => !known.has(formatTaint(taint)) && !ignored.some((glob) => glob.test(taint.key)));
  };
  const declarationFor = indexDeclarations(clusters, pools);
  const results = nodes.map((node): NodeTaints => {
    const declared = declarationFor(node);
    if (!declared) return { node: node.name, status: "unowned", missing: [], extra: [] };
    const missing = without(declared.taints, node.taints);
    const extra = without(node.taints, [...declared.taints, ...declared.optional]);
    const status = missing.length + extra.length > 0 ? "differs" : "matches";
    return { node: node.name, status, owner: declared.owner, missing, extra };
  });
  return { ok: results.every(({ status }) => status !== "differs"), nodes: results };
}

function unlocated(value: unknown): Located<unknown> {
  return { value, locate: () => ({}) };
}

function itemsOf(objects: object): Located<unknown>[] {
  const items = valueAt(objects, ["items"]) ?? objects;
  return (Array.isArray(items) ? items : [items]).map(unlocated);
}

/** Compares nodes with the taints of an EKS Anywhere `Cluster`. Throws an `InputError` for a malformed object. */
export function checkClusterTaints(cluster: object, nodes: ObjectList, options: TaintOptions = {}): TaintReport {
  refuseText({ cluster, nodes });
  checkOptions(options, { ignore: "a list of strings" });
  return compareTaints(readEach(itemsOf(nodes), readNode), [readCluster(unlocated(cluster))], [], options);
}

/** Compares nodes with the taints of Karpenter NodePools. Throws an `InputError` for a malformed object. */
export function checkNodePoolTaints(nodePools: ObjectList, nodes: ObjectList, options: TaintOptions = {}): TaintReport {
  refuseText({ nodePools, nodes });
  checkOptions(options, { ignore: "a list of strings" });
  return compareTaints(readEach(itemsOf(nodes), readNode), [], readEach(itemsOf(nodePools), readNodePool), options);
}
