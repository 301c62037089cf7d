import { type Diagnostic, error, warning } from "../../common/diagnostic.ts";
import { readEach } from "../../common/input-errors.ts";
import type { Config } from "../../config/types.ts";
import { readNode, readNodePool } from "../nodes.ts";
import { createPlacer } from "../place.ts";
import { readNodeAffinity, type Workload, workloadsOf } from "../pods.ts";
import { formatResource, isNode, isNodePool, type Resource } from "../resources.ts";
import { conflicts, readDemands } from "./fit.ts";
import { type Host, nodeHost, type Reason } from "./host.ts";
import { poolHost } from "./pool-host.ts";

export interface Explanation {
  /** Such as `Deployment shop/web`. */
  workload: string;
  /** Every Node and NodePool of the input. Those that can host the workload have no reasons. */
  hosts: { kind: Host["kind"]; name: string; fits: boolean; reasons: Reason[] }[];
}

export function hasHost({ hosts }: Explanation): boolean {
  return hosts.some(({ fits }) => fits);
}

function describeHomeless({ resource }: Workload, { workload, hosts }: Explanation): Diagnostic {
  const location = resource.locate(["metadata", "name"]);
  if (hosts.length === 0) {
    const hint = "Name a file of Nodes or NodePools too, such as the output of `kubectl get nodes -o yaml`.";
    return error("no-host", `${workload} has no host: the input holds no Node or NodePool`, { ...location, hint });
  }
  const causes = new Set(hosts.flatMap(({ reasons }) => reasons.map(({ cause }) => cause)));
  return error(
    "no-host",
    `no Node or NodePool can host ${workload} (ruled out by ${[...causes].join(", ")})`,
    location,
  );
}

/** Which of the Nodes and NodePools among some resources can host each workload, once it is placed. */
export function explainPlacement(
  config: Pick<Config, "placement" | "domains">,
  resources: readonly Resource[],
): { explanations: Explanation[]; diagnostics: Diagnostic[] } {
  const hosts = readEach(
    resources.filter((resource) => isNode(resource) || isNodePool(resource)),
    (resource) => (isNode(resource) ? nodeHost(readNode(resource)) : poolHost(readNodePool(resource), config.domains)),
  );
  const place = createPlacer(config.placement);
  const diagnostics: Diagnostic[] = [];
  const explanations = readEach(workloadsOf(resources), (workload) => {
    const demands = readDemands(workload, (place(workload) ?? readNodeAffinity(workload.pod)).required);
    const verdicts = hosts.map((host) => {
      const reasons = conflicts(demands, host);
      return { kind: host.kind, name: host.name, fits: reasons.length === 0, reasons };
    });
    const explanation = { workload: formatResource(workload.resource), hosts: verdicts };
    if (!hasHost(explanation)) diagnostics.push(describeHomeless(workload, explanation));
    return explanation;
  });
  if (explanations.length === 0) diagnostics.push(warning("no-workloads", "the input holds no workload to explain"));
  return { explanations, diagnostics };
}
