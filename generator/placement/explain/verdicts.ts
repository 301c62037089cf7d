import { groupBy } from "../../common/group.ts";
import { type Demands, repels } from "./demands.ts";
import type { PodHost, Reason } from "./fit.ts";
import type { NodeHost } from "./node-host.ts";
import { NodeIndex } from "./node-index.ts";

/** Whether one host can take a pod. */
export interface Verdict {
  kind: PodHost["kind"];
  name: string;
  fits: boolean;
  /** Empty if it fits. */
  reasons: Reason[];
  /** In a summary: how many hosts of its kind fit as it does, or fail a check that it fails, itself included. */
  count?: number;
  /** In a summary: the first few of them. */
  examples?: string[];
}

type Judge = (demands: Demands) => Verdict[];

const EXAMPLES = 3;

function verdictOf({ kind, name, conflicts }: PodHost, demands: Demands): Verdict {
  const reasons = conflicts(demands);
  return { kind, name, fits: reasons.length === 0, reasons };
}

function standingFor(verdict: Verdict, hosts: readonly { name: string }[], count: number): Verdict {
  return { ...verdict, count, examples: hosts.slice(0, EXAMPLES).map(({ name }) => name) };
}

/** A verdict for every host, in order. */
export function judgeEach(hosts: readonly PodHost[]): Judge {
  return (demands) => hosts.map((host) => verdictOf(host, demands));
}

/** Of the pools that a taint rules out, only the first is looked at any closer. */
function poolGroups(pools: readonly PodHost[], demands: Demands): Verdict[] {
  const byTaints = groupBy(pools, ({ taints }) => taints.some((taint) => repels(taint, demands)));
  const [open = [], tainted = []] = [byTaints.get(false), byTaints.get(true)];
  const causesOf = ({ reasons }: Verdict): string => [...new Set(reasons.map(({ cause }) => cause))].join();
  const groups = [...groupBy(judgeEach(open)(demands), causesOf).values()];
  return [
    ...groups.map((group) => standingFor(group[0] as Verdict, group, group.length)),
    ...tainted.slice(0, 1).map((first) => standingFor(verdictOf(first, demands), tainted, tainted.length)),
  ];
}

/** A verdict for each group of hosts that fare alike. A cluster has few pools, so only its nodes are indexed. */
export function judgeGroups(pools: readonly PodHost[], nodes: readonly NodeHost[]): Judge {
  const index = new NodeIndex(nodes);
  return (demands) => [
    ...poolGroups(pools, demands),
    ...index
      .groupsFor(demands, EXAMPLES)
      .map(({ first, count }) => standingFor(verdictOf(first[0] as PodHost, demands), first, count)),
  ];
}
