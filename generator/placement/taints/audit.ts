import type { Code } from "../../common/codes/index.ts";
import { type Diagnostic, error, InputError, warning } from "../../common/diagnostic.ts";
import { readEach } from "../../common/input-errors.ts";
import { reportProgress } from "../../common/progress.ts";
import { NODE_POOL_LABEL } from "../../karpenter/providers.ts";
import { manifestsOf } from "../../yaml/manifests.ts";
import type { SourceFile } from "../../yaml/source.ts";
import { type Node, readNode, readNodePool } from "../nodes.ts";
import { formatResource, isNode, isNodePool, type Resource, resourcesOf } from "../resources.ts";
import { compareTaints, type NodeTaints, type TaintOptions } from "./compare.ts";
import { OWNER_NAME, readCluster } from "./declarations.ts";
import { formatTaint, type Taint } from "./taint.ts";

/** Taints that come and go with a node's condition or its draining. */
const CONTROLLER_TAINT =
  /^(?:node\.kubernetes\.io|node\.cloudprovider\.kubernetes\.io|node\.cluster\.x-k8s\.io|karpenter\.sh)\//;

function isCluster({ group, kind }: Resource): boolean {
  return group === "anywhere.eks.amazonaws.com" && kind === "Cluster";
}

function read(sources: readonly SourceFile[]): ReturnType<typeof resourcesOf> {
  return resourcesOf(manifestsOf(sources.flatMap((source) => source.documents)));
}

function nothingIn(sources: readonly SourceFile[], code: Code, what: string, hint: string): InputError {
  const files = sources.map(({ file }) => file);
  return new InputError(error(code, `there is no ${what} in ${files.join(", ")}`, { file: files[0], hint }));
}

function describeDrift({ node, owner, missing, extra }: NodeTaints, resource: Resource): Diagnostic {
  const part = (word: string, taints: Taint[]): string[] =>
    taints.length > 0 ? [`${word} ${taints.map(formatTaint).join(", ")}`] : [];
  const parts = [...part("missing", missing), ...part("extra", extra)];
  const [domain] = extra.flatMap(({ key }) => CONTROLLER_TAINT.exec(key) ?? []);
  return error("taint-drift", `node "${node}" differs from ${owner}: ${parts.join("; ")}`, {
    ...resource.locate(["metadata", "name"]),
    field: "spec.taints",
    hint: domain && `If a controller added it, pass --ignore '${domain}*'.`,
  });
}

function describeUnowned(node: Node, resource: Resource): Diagnostic {
  const [pool, machineSet] = [node.labels.get(NODE_POOL_LABEL), node.annotations.get(OWNER_NAME)];
  const clue = pool ? `its ${NODE_POOL_LABEL} is "${pool}"` : machineSet && `its ${OWNER_NAME} is "${machineSet}"`;
  const message = `node "${node.name}" belongs to no declared group or NodePool${clue ? ` (${clue})` : ""}`;
  return warning("unowned-node", message, resource.locate(["metadata", "name"]));
}

function describeStrays(resources: readonly Resource[]): Diagnostic[] {
  return resources
    .filter((resource) => !isNode(resource) && !isCluster(resource) && !isNodePool(resource))
    .map((resource) =>
      warning("not-a-node", `${formatResource(resource)} is no Node, so it is passed over`, resource.locate(["kind"])),
    );
}

/** Compares the Nodes of some files with the Clusters and NodePools of others. Throws an `InputError`. */
export function auditTaints(
  declaring: readonly SourceFile[],
  listing: readonly SourceFile[],
  options: TaintOptions,
): { nodes: NodeTaints[]; diagnostics: Diagnostic[] } {
  const [declared, listed] = [read(declaring), read(listing)];
  const clusters = readEach(declared.resources.filter(isCluster), readCluster);
  const pools = readEach(declared.resources.filter(isNodePool), readNodePool);
  if (clusters.length + pools.length === 0) {
    const hint = "Give --cluster the file that declares the taints, and --nodes the nodes.";
    throw nothingIn(declaring, "no-cluster", "EKS Anywhere Cluster or Karpenter NodePool", hint);
  }
  const resources = listed.resources.filter(isNode);
  if (resources.length === 0) throw nothingIn(listing, "no-nodes", "Node", "Use `kubectl get nodes -o json`.");

  const nodes = readEach(resources, readNode);
  const results = compareTaints(nodes, clusters, pools, options).nodes;
  const findings = results.flatMap((result, index) => {
    const resource = resources[index] as Resource;
    reportProgress(`comparing node ${result.node}`);
    if (result.status === "unowned") return [describeUnowned(nodes[index] as Node, resource)];
    return result.status === "differs" ? [describeDrift(result, resource)] : [];
  });
  const passedOver = [...declared.diagnostics, ...listed.diagnostics, ...describeStrays(listed.resources)];
  return { nodes: results, diagnostics: [...passedOver, ...findings] };
}
