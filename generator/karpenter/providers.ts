import { getOwn } from "../common/json.ts";
import type { LabelRange } from "./requirements.ts";

export const NODE_POOL_LABEL = "karpenter.sh/nodepool";
export const CAPACITY_TYPE_LABEL = "karpenter.sh/capacity-type";
export const HOSTNAME_LABEL = "kubernetes.io/hostname";
const ZONE = "topology.kubernetes.io/zone";
const AWS_ZONE_ID = "topology.k8s.aws/zone-id";
const REGION = "topology.kubernetes.io/region";
export const INSTANCE_TYPE_LABEL = "node.kubernetes.io/instance-type";

/** What a Karpenter controller knows of labels. Each cloud's build adds to what the core knows. */
export interface Provider {
  name: string;
  /** The labels that it sets itself, and that a pool may narrow. */
  wellKnown: ReadonlySet<string>;
  /** All the values of those well-known labels whose values it checks. */
  values: ReadonlyMap<string, readonly string[]>;
  /** Other keys that it reads as a well-known one. */
  aliases: ReadonlyMap<string, string>;
  /** What else it puts on nodes, where the pool does not. It launches no node for a pod that asks for one of these. */
  stamped: ReadonlyMap<string, LabelRange>;
  /** In these and their subdomains, only well-known labels may be used. */
  restrictedDomains: readonly string[];
  /** The resources that an instance type states itself, so that a NodeOverlay may not add them. */
  resources: readonly string[];
}

function keysIn(domain: string, names: string): string[] {
  return names.split(/\s+/).map((name) => `${domain}/${name}`);
}

function extend(base: Provider, added: Provider): Provider {
  return {
    name: added.name,
    stamped: new Map([...base.stamped, ...added.stamped]),
    wellKnown: new Set([...base.wellKnown, ...added.wellKnown, ...added.values.keys()]),
    values: new Map([...base.values, ...added.values]),
    aliases: new Map([...base.aliases, ...added.aliases]),
    restrictedDomains: [...new Set([...base.restrictedDomains, ...added.restrictedDomains])],
    resources: [...new Set([...base.resources, ...added.resources])],
  };
}

const CORE: Provider = {
  name: "Karpenter",
  stamped: new Map(),
  wellKnown: new Set([
    ...[NODE_POOL_LABEL, CAPACITY_TYPE_LABEL, ZONE, REGION, INSTANCE_TYPE_LABEL],
    ...["kubernetes.io/arch", "kubernetes.io/os", "node.kubernetes.io/windows-build"],
  ]),
  values: new Map([[CAPACITY_TYPE_LABEL, ["on-demand", "spot", "reserved"]]]),
  aliases: new Map([
    ["beta.kubernetes.io/arch", "kubernetes.io/arch"],
    ["beta.kubernetes.io/os", "kubernetes.io/os"],
    ["beta.kubernetes.io/instance-type", INSTANCE_TYPE_LABEL],
    ["failure-domain.beta.kubernetes.io/region", REGION],
    ["failure-domain.beta.kubernetes.io/zone", ZONE],
  ]),
  restrictedDomains: ["karpenter.sh"],
  resources: ["cpu", "memory", "ephemeral-storage", "pods"],
};

const AWS = extend(CORE, {
  name: "the AWS provider",
  stamped: new Map(),
  wellKnown: new Set([
    AWS_ZONE_ID,
    ...keysIn(
      "karpenter.k8s.aws",
      `capacity-reservation-id capacity-reservation-interruptible capacity-reservation-type
       instance-accelerator-count instance-accelerator-manufacturer instance-accelerator-name instance-capability-flex
       instance-category instance-cpu instance-cpu-manufacturer instance-cpu-sustained-clock-speed-mhz
       instance-ebs-bandwidth instance-encryption-in-transit-supported instance-family instance-generation
       instance-gpu-count instance-gpu-manufacturer instance-gpu-memory instance-gpu-name instance-hypervisor
       instance-local-nvme instance-memory instance-network-bandwidth instance-size nitro-sandbox
       placement-group-id placement-group-partition`,
    ),
  ]),
  values: new Map([["karpenter.k8s.aws/instance-tenancy", ["default", "dedicated"]]]),
  aliases: new Map([["topology.ebs.csi.aws.com/zone", ZONE]]),
  restrictedDomains: ["karpenter.k8s.aws"],
  resources: [
    ...keysIn("vpc.amazonaws.com", "efa pod-eni"),
    ...keysIn("aws.amazon.com", "neuron neuroncore"),
    "habana.ai/gaudi",
  ],
});

/** The labels are those of its user guide. Its source is not public, so it is known to refuse only what the core does. */
const EKS_AUTO_MODE = extend(CORE, {
  name: "EKS Auto Mode",
  wellKnown: new Set([
    AWS_ZONE_ID,
    ...keysIn(
      "eks.amazonaws.com",
      `capacity-reservation-id capacity-reservation-interruptible capacity-reservation-type compute-type
       instance-category instance-cpu instance-cpu-manufacturer instance-ebs-bandwidth
       instance-encryption-in-transit-supported instance-family instance-generation instance-gpu-count
       instance-gpu-manufacturer instance-gpu-memory instance-gpu-name instance-hypervisor instance-local-nvme
       instance-memory instance-network-bandwidth instance-size`,
    ),
  ]),
  stamped: new Map(),
  values: new Map(),
  aliases: new Map([...AWS.aliases, ["topology.ebs.csi.eks.amazonaws.com/zone", ZONE]]),
  restrictedDomains: [],
  resources: [],
});

const always = (...values: string[]): LabelRange => ({ canBeAbsent: false, ...(values.length > 0 && { values }) });
/** The cluster's network or the node class decides. */
const sometimes = (...values: string[]): LabelRange => ({ ...always(...values), canBeAbsent: true });

const AZURE = extend(CORE, {
  name: "the Azure provider",
  stamped: new Map([
    ["karpenter.sh/do-not-sync-taints", always("true")],
    ["kubernetes.azure.com/role", always("agent")],
    ["kubernetes.azure.com/kubelet-identity-client-id", always()],
    ["kubernetes.azure.com/localdns-state", always("enabled", "disabled")],
    ["kubernetes.azure.com/os-sku-effective", always()],
    ["kubernetes.azure.com/os-sku-requested", always()],
    ["kubernetes.azure.com/artifactstreaming-enabled", sometimes("true")],
    ["kubernetes.azure.com/azure-cni-overlay", sometimes("true")],
    ["kubernetes.azure.com/ebpf-dataplane", sometimes("cilium")],
    ["kubernetes.azure.com/network-stateless-cni", sometimes("true", "false")],
    ["kubernetes.azure.com/network-subnet", sometimes()],
    ["kubernetes.azure.com/nodenetwork-vnetguid", sometimes()],
    ["kubernetes.azure.com/podnetwork-type", sometimes("overlay")],
  ]),
  wellKnown: new Set([
    ...keysIn(
      "karpenter.azure.com",
      `sku-cpu sku-family sku-gpu-count sku-gpu-name sku-memory sku-name sku-series sku-storage-ephemeralos-maxsize
       sku-version`,
    ),
    ...keysIn("kubernetes.azure.com", "cluster sku-cpu sku-memory"),
  ]),
  values: new Map([
    [CAPACITY_TYPE_LABEL, ["on-demand", "spot"]],
    ["karpenter.azure.com/placement-scope", ["zonal", "regional"]],
    ["karpenter.azure.com/sku-gpu-manufacturer", ["nvidia", "amd"]],
    ["karpenter.azure.com/sku-networking-accelerated", ["true", "false"]],
    ["karpenter.azure.com/sku-storage-premium-capable", ["true", "false"]],
    ["karpenter.azure.com/sku-storage-ultra-ssd", ["true", "false"]],
    ["kubernetes.azure.com/fips_enabled", ["true"]],
    ["kubernetes.azure.com/mode", ["system", "user"]],
    ["kubernetes.azure.com/os-sku", ["Ubuntu", "AzureLinux"]],
    ["kubernetes.azure.com/priority", ["regular", "spot"]],
    ["kubernetes.azure.com/scalesetpriority", ["regular", "spot"]],
  ]),
  aliases: new Map([["topology.disk.csi.azure.com/zone", ZONE]]),
  restrictedDomains: ["karpenter.azure.com"],
  resources: [],
});

const BY_GROUP: Record<string, Provider> = {
  "karpenter.k8s.aws": AWS,
  "eks.amazonaws.com": EKS_AUTO_MODE,
  "karpenter.azure.com": AZURE,
};
const ANY = extend(AZURE, AWS);

/**
 * The provider of a node class's API group; for another cloud's, what the core knows. Without a group, as in a
 * NodeOverlay or a pod, all the providers in one.
 */
export function providerOf(group?: string): Provider {
  return group ? (getOwn(BY_GROUP, group) ?? CORE) : ANY;
}

/** Every key that some provider sets or reads. */
export function knownLabels(): string[] {
  const keys = Object.values(BY_GROUP).flatMap(({ wellKnown, aliases, stamped }) => [
    ...wellKnown,
    ...aliases.keys(),
    ...stamped.keys(),
  ]);
  return [HOSTNAME_LABEL, ...new Set(keys)];
}

/** The cloud's provider that sets a label. */
export function providerWith(key: string): Provider | undefined {
  return Object.values(BY_GROUP).find(({ wellKnown }) => wellKnown.has(key));
}

/** The key that the controller reads in place of an alias. */
export function currentKey({ aliases }: Provider, key: string): string {
  return aliases.get(key) ?? key;
}

/** Whether the controller refuses a key, be it in a pool or in a pod's node affinity. */
export function isRestricted({ wellKnown, restrictedDomains }: Provider, key: string): boolean {
  if (wellKnown.has(key)) return false;
  const domain = `.${key.slice(0, Math.max(key.indexOf("/"), 0))}`;
  return key === HOSTNAME_LABEL || restrictedDomains.some((restricted) => domain.endsWith(`.${restricted}`));
}

/** The label that names a node's class. */
export function nodeClassLabel(group: string, kind: string): string {
  return `${group}/${kind.toLowerCase()}`;
}

/** Any provider's such label. Its CRD may allow it in a pool, but no controller does. */
export const NODE_CLASS_LABEL = /\/[a-z\d]*nodeclass$/;

/** The labels of which one instance type has several values, such as the zones that it is offered in. */
const OFFERED =
  /\/(?:zone|zone-id|capacity-type|capacity-reservation-.*|instance-tenancy|mode|priority|scalesetpriority|placement-.*|sku-storage-ultra-ssd)$/;

export function hasOneValuePerType(key: string): boolean {
  return !OFFERED.test(key);
}
