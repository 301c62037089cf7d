import { getOwn } from "../../common/json.ts";
import type { Domain } from "../../config/labels.ts";
import { isInDomain } from "../../config/labels.ts";
import { NODE_POOL_LABEL, type NodePool, type PoolRequirement } from "../nodes.ts";
import { formatRequirement, type Requirement } from "../terms.ts";
import type { Host, Reason } from "./host.ts";
import { candidateValues, satisfies } from "./labels.ts";

/** What a label can be on a new node where the pool does not pin it. */
interface OpenLabel {
  canBeAbsent: boolean;
  /** Undefined for any value. */
  values?: readonly string[] | undefined;
}

const ZONE = "topology.kubernetes.io/zone";
const REGION = "topology.kubernetes.io/region";
const INSTANCE_TYPE = "node.kubernetes.io/instance-type";

/** The labels that Karpenter or the kubelet sets, whatever the pool says. */
const WELL_KNOWN: Record<string, OpenLabel> = {
  "karpenter.sh/capacity-type": { canBeAbsent: false, values: ["on-demand", "spot", "reserved"] },
  "kubernetes.io/arch": { canBeAbsent: false },
  "kubernetes.io/os": { canBeAbsent: false },
  // Not known before the launch, so it equals no name that a pod gives.
  "kubernetes.io/hostname": { canBeAbsent: false, values: ["(a new name)"] },
  "node.kubernetes.io/windows-build": { canBeAbsent: true },
  "topology.k8s.aws/zone-id": { canBeAbsent: true },
  [INSTANCE_TYPE]: { canBeAbsent: false },
  [REGION]: { canBeAbsent: false },
  [ZONE]: { canBeAbsent: false },
};

/** Older keys that Karpenter reads as the current ones. */
const ALIASES: Record<string, string> = {
  "beta.kubernetes.io/arch": "kubernetes.io/arch",
  "beta.kubernetes.io/os": "kubernetes.io/os",
  "beta.kubernetes.io/instance-type": INSTANCE_TYPE,
  "failure-domain.beta.kubernetes.io/region": REGION,
  "failure-domain.beta.kubernetes.io/zone": ZONE,
  "topology.ebs.csi.aws.com/zone": ZONE,
};

function currentKey({ key }: PoolRequirement): string {
  return getOwn(ALIASES, key) ?? key;
}

/** A provider's labels are those that the config lists; failing that, all in the group of the pool's node class. */
function openLabel(key: string, pool: NodePool, domains: readonly Domain[]): OpenLabel | undefined {
  const wellKnown = getOwn(WELL_KNOWN, key);
  if (wellKnown) return wellKnown;
  const listed = domains.flatMap((domain) => domain.labels).find((label) => label.key === key);
  if (listed) return { canBeAbsent: true, values: listed.values };
  const isProviders = key.startsWith(`${pool.nodeClass?.group}/`) && !domains.some((domain) => isInDomain(domain, key));
  return isProviders ? { canBeAbsent: true } : undefined;
}

/** The labels that every node of the pool gets. */
function fixedLabels({ name, labels, nodeClass }: NodePool): PoolRequirement[] {
  const fixed = new Map(labels).set(NODE_POOL_LABEL, name);
  fixed.set("karpenter.sh/registered", "true").set("karpenter.sh/initialized", "true");
  if (nodeClass?.group && nodeClass.kind)
    fixed.set(`${nodeClass.group}/${nodeClass.kind.toLowerCase()}`, nodeClass.name);
  return [...fixed].map(([key, value]) => ({ key, operator: "In", values: [value] }));
}

function canSatisfy(label: OpenLabel, requirements: readonly PoolRequirement[]): boolean {
  const values = [...(label.values ?? candidateValues(requirements)), ...(label.canBeAbsent ? [undefined] : [])];
  return values.some((value) => requirements.every((requirement) => satisfies(value, requirement)));
}

function formatAll(requirements: readonly PoolRequirement[]): string {
  return requirements.map(formatRequirement).join(" and ");
}

/** As Karpenter decides: a well-known label that the pool leaves open can be anything, and a custom one is absent. */
export function poolHost(pool: NodePool, domains: readonly Domain[]): Host {
  const labels = fixedLabels(pool);

  function conflict(key: string, requirements: readonly Requirement[]): Reason[] {
    const onKey = (requirement: PoolRequirement): boolean => currentKey(requirement) === key;
    const [wanted, fixed, required] = [
      requirements.filter(onKey),
      labels.filter(onKey),
      pool.requirements.filter(onKey),
    ];
    const offered = [...fixed, ...required];
    const open = openLabel(key, pool, domains);
    const label = fixed.length > 0 ? undefined : open;
    const custom = { canBeAbsent: true, values: offered.length > 0 ? undefined : [] };
    if (canSatisfy(label ?? custom, [...offered, ...wanted])) return [];

    const because = (cause: Reason["cause"], why: string): Reason[] => [
      { cause, message: `needs ${formatAll(wanted)}, but ${why}` },
    ];
    if (fixed.length > 0) return because("label", `the pool's nodes have ${JSON.stringify(fixed[0]?.values?.[0])}`);
    if (required.length > 0) return because("requirement", `the pool requires ${formatAll(required)}`);
    return because(
      "label",
      open ? "no node that Karpenter launches is like that" : "the pool does not define the label",
    );
  }

  return {
    kind: "NodePool",
    name: pool.name,
    taints: pool.taints,
    labelConflicts: (requirements) =>
      [...new Set(requirements.map(currentKey))].flatMap((key) => conflict(key, requirements)),
    nameConflicts: (fields) =>
      fields.map((field) => ({
        cause: "name",
        message: `needs ${formatRequirement(field)}, but Karpenter launches no node for a pod that selects by name`,
      })),
  };
}
