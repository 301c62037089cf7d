import { getOwn } from "../../common/json.ts";
import { type Domain, isInDomain } from "../../config/labels.ts";
import { HOSTNAME_LABEL, nodeClassLabel, type Provider, providerOf } from "../../karpenter/providers.ts";
import type { LabelRange } from "../../karpenter/requirements.ts";
import type { NodePool } from "../nodes.ts";

/** The well-known labels that every new node gets, by the end of their key. Any other may be absent. */
const ALWAYS_SET =
  /\/(?:arch|os|region|zone|capacity-type|instance-(?:type|category|cpu|family|generation|memory|size|tenancy)|sku-(?:cpu|family|memory|name|series)|cluster|mode|os-sku|priority|scalesetpriority|compute-type)$/;

/** What the clouds' instance types have, although the controller takes any value in a pool. */
const LAUNCHED_VALUES: Record<string, Record<string, readonly string[]>> = {
  "karpenter.k8s.aws": { "kubernetes.io/arch": ["amd64", "arm64"], "kubernetes.io/os": ["linux", "windows"] },
  "karpenter.azure.com": {
    "kubernetes.io/arch": ["amd64", "arm64"],
    "kubernetes.io/os": ["linux"],
    "node.kubernetes.io/windows-build": [],
  },
};

/** What a pool's provider does with labels. */
export interface LaunchedLabels {
  provider: Provider;
  /** What a label that the provider sets can be on a new node. Undefined for a custom label. */
  rangeOf(key: string): LabelRange | undefined;
}

/**
 * The config's labels in the node class's group count as well known, since a provider adds some with each release.
 * For a cloud that crdsmith does not know, all the config's labels do; or, if no domain covers the group, all in it.
 */
export function launchedLabels({ nodeClass }: NodePool, domains: readonly Domain[]): LaunchedLabels {
  const { group = "", kind = "" } = nodeClass ?? {};
  const launchedValues = getOwn(LAUNCHED_VALUES, group);
  const isInGroup = (key: string): boolean => key.startsWith(`${group}/`) && key !== nodeClassLabel(group, kind);
  const listed = new Map(domains.flatMap(({ labels }) => labels).map(({ key, values }) => [key, values]));
  const known = providerOf(group);
  const isAdded = (key: string): boolean => (launchedValues ? isInGroup(key) : !key.startsWith("karpenter.sh/"));
  const provider = { ...known, wellKnown: new Set([...known.wellKnown, ...[...listed.keys()].filter(isAdded)]) };
  const isGroupOpen = !launchedValues && !domains.some((domain) => isInDomain(domain, `${group}/name`));
  return {
    provider,
    rangeOf(key) {
      // Not known before the launch, so it equals no name that a pod gives.
      if (key === HOSTNAME_LABEL) return { canBeAbsent: false, values: ["(a new name)"] };
      if (!provider.wellKnown.has(key) && !(isGroupOpen && isInGroup(key))) return undefined;
      return {
        canBeAbsent: !(known.wellKnown.has(key) && ALWAYS_SET.test(key)),
        values: provider.values.get(key) ?? getOwn(launchedValues, key) ?? listed.get(key),
      };
    },
  };
}
