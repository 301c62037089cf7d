import { type Diagnostic, error } from "../../common/diagnostic.ts";
import { readEach } from "../../common/input-errors.ts";
import { stringifyJson } from "../../common/json.ts";
import { reportProgress } from "../../common/progress.ts";
import type { Config } from "../../config/types.ts";
import { readNode } from "../nodes.ts";
import { createPlacer } from "../place.ts";
import { readNodeAffinity, type Workload, workloadsOf } from "../pods.ts";
import { formatResource, isNode, isNodePool, type Resource } from "../resources.ts";
import { readDemands } from "./demands.ts";
import { hostOfNode, isNodeHost } from "./node-host.ts";
import { hostOfPool } from "./pool-host.ts";
import { judgeEach, judgeGroups, type Verdict } from "./verdicts.ts";

export interface Explanation {
  /** Such as `Deployment shop/web`. */
  workload: string;
  /** One for every Node and NodePool of the input; in a summary, one for each group of them. */
  hosts: Verdict[];
}

export interface Explanations {
  explanations: Explanation[];
  /** How many of the workloads have a host. */
  hosted: number;
  isSummary: boolean;
  diagnostics: Diagnostic[];
}

export interface ExplainOptions {
  /** Of the workloads that name none. */
  namespace?: string | undefined;
  /** With more pairs of a workload and a host than this, the result is a summary. */
  mostPairs?: number | undefined;
}

/** Verdicts past this many are not held in memory, but made again when they are read. */
const MOST_KEPT = 100_000;

function judgedOnDemand(workload: string, judge: () => Verdict[]): Explanation {
  return {
    workload,
    get hosts() {
      return judge();
    },
  };
}

function hasHost({ hosts }: Explanation): boolean {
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
  { namespace, mostPairs = Number.POSITIVE_INFINITY }: ExplainOptions = {},
): Explanations {
  const hosts = readEach(
    resources.filter((resource) => isNode(resource) || isNodePool(resource)),
    (resource) => (isNode(resource) ? hostOfNode(readNode(resource)) : hostOfPool(resource, config.domains)),
  );
  const workloads = workloadsOf(resources, namespace);
  const isSummary = workloads.length * hosts.length > mostPairs;
  const pools = hosts.filter(({ kind }) => kind === "NodePool");
  const judge = isSummary ? judgeGroups(pools, hosts.filter(isNodeHost)) : judgeEach(hosts);
  const place = createPlacer(config.placement);
  const judged = new Map<string, Verdict[]>();
  const diagnostics: Diagnostic[] = [];
  let hosted = 0;
  const explanations = readEach(workloads, (workload) => {
    const name = formatResource(workload.resource);
    reportProgress(`explaining ${name}`);
    const demands = readDemands(workload, place(workload) ?? readNodeAffinity(workload.pod));
    const likeness = stringifyJson(demands);
    const explanation = { workload: name, hosts: judged.get(likeness) ?? judge(demands) };
    if (hasHost(explanation)) hosted++;
    else diagnostics.push(describeHomeless(workload, explanation));
    if (isSummary || judged.size * hosts.length < MOST_KEPT) judged.set(likeness, explanation.hosts);
    return judged.has(likeness) ? explanation : judgedOnDemand(name, judge.bind(undefined, demands));
  });
  if (explanations.length === 0)
    diagnostics.push(error("no-workloads", "the input holds no workload to explain", { about: [] }));
  return { explanations, hosted, isSummary, diagnostics };
}
