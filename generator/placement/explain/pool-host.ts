import type { Located } from "../../common/located.ts";
import type { Domain } from "../../config/labels.ts";
import { currentKey, isRestricted, NODE_POOL_LABEL, type Provider } from "../../karpenter/providers.ts";
import { poolRefusals } from "../../karpenter/refusals.ts";
import { canSatisfy, formatRequirement, type Requirement } from "../../karpenter/requirements.ts";
import { type NodePool, readNodePool } from "../nodes.ts";
import { expressionsOf, isEmptyTerm } from "../terms.ts";
import { type Demands, tolerates } from "./demands.ts";
import { type Offer, type PodHost, type Reason, schedulingConflicts } from "./fit.ts";
import { launchedLabels } from "./launched-labels.ts";
import { PoolLabels } from "./pool-labels.ts";

/** Every instance type has some of each, so a limit of zero leaves none. */
const NODE_RESOURCES = ["cpu", "memory", "ephemeral-storage", "pods", "nodes"];

/** Why its state, its size or its limits let a pool have no node. */
function whyEmpty({ isDeleted, isUnready, replicas, limits }: NodePool): string[] {
  return [
    ...(isDeleted ? ["it is being deleted"] : []),
    ...(isUnready ? ["its status is not Ready"] : []),
    ...(replicas === 0 ? ["it is static, with no replicas"] : []),
    ...NODE_RESOURCES.filter((name) => Number.parseFloat(String(limits[name])) <= 0).map(
      (name) => `its limit for ${name} is zero`,
    ),
  ];
}

function whyRefused(requirement: Requirement, provider: Provider): string | undefined {
  const key = currentKey(provider, requirement.key);
  if (isRestricted(provider, key)) return `selects on ${key}, which is restricted`;
  const values = provider.values.get(key);
  if (!values || requirement.operator !== "In" || requirement.values?.some((value) => values.includes(value))) return;
  return `needs ${formatRequirement(requirement)}, where it knows only ${values.join(", ")}`;
}

/** Karpenter passes over the whole pod for one such expression, even if another term would do. */
function whyIgnored({ selector, terms, preference }: Demands, provider: Provider): Reason[] {
  const because = (cause: Reason["cause"], what: string): Reason => ({
    cause,
    message: `Karpenter launches no node for a pod that ${what}`,
  });
  const refused = [...selector, ...terms.flatMap(expressionsOf)].flatMap((each) => whyRefused(each, provider) ?? []);
  const onPool = [...selector, ...expressionsOf(terms[0]), ...preference].filter(({ key }) => key === NODE_POOL_LABEL);
  const shunsPools = onPool.length > 0 && !canSatisfy({ canBeAbsent: false }, onPool);
  return [
    ...[...new Set(refused)].map((what) => because("label", what)),
    ...(shunsPools ? [because("label", `first asks for ${onPool.map(formatRequirement).join(" and ")}`)] : []),
    ...(terms.some((term) => term?.matchFields?.length) ? [because("name", "has matchFields in any term")] : []),
  ];
}

/** Karpenter drops each term but the last before it drops a preference, or minds a PreferNoSchedule taint no more. */
function whyTermsAreDropped(demands: Demands, offer: Offer): Reason[] {
  const { terms, preference } = demands;
  if (terms.length < 2) return [];
  const isShunned = offer.taints.some((taint) => !tolerates(demands, taint));
  const earlier = (isShunned ? [] : terms.slice(0, -1))
    .filter((term) => !isEmptyTerm(term))
    .map((term) => ({ matchExpressions: [...expressionsOf(term), ...preference] }));
  if (schedulingConflicts({ ...demands, terms: [...earlier, ...terms.slice(-1)] }, offer).length === 0) return [];
  const soft = isShunned ? "the pool's PreferNoSchedule taint" : "the pod's heaviest preference";
  const message = `Karpenter holds each term but the last to ${soft}, and the last term does not fit`;
  return [{ cause: "requirement", message }];
}

/**
 * As Karpenter schedules under MIN_VALUES_POLICY=Strict and PREFERENCE_POLICY=Respect, its defaults. Startup taints
 * go away, so they keep no pod off. Throws an `InputError` for a malformed pool.
 */
export function hostOfPool(source: Located, domains: readonly Domain[]): PodHost {
  const pool = readNodePool(source);
  const launched = launchedLabels(pool, domains);
  const labels = new PoolLabels(pool, launched);
  const refusals = poolRefusals(source, domains).map(({ message }) => message);
  const idle = [...whyEmpty(pool), ...(refusals.length > 0 ? refusals : labels.contradictions())].map(
    (why): Reason => ({ cause: "pool", message: `it can make no node: ${why}` }),
  );
  const offering = (labelConflicts: Offer["labelConflicts"]): Offer => ({
    name: undefined,
    taints: pool.taints,
    labelConflicts,
  });

  function conflicts(demands: Demands): Reason[] {
    if (idle.length > 0) return idle;
    // Karpenter launches nothing for these, but the scheduler puts them on the nodes that the pool has anyway.
    if (demands.isDaemon)
      return schedulingConflicts(
        demands,
        offering((wanted) => labels.conflicts(wanted)),
      );
    if (pool.replicas !== undefined)
      return schedulingConflicts(
        demands,
        offering((wanted) => labels.staticConflicts(wanted)),
      );
    const ignored = whyIgnored(demands, launched.provider);
    if (ignored.length > 0) return ignored;
    const offer = offering((wanted) => labels.launchConflicts(wanted));
    const reasons = schedulingConflicts(demands, offer);
    return reasons.length > 0 ? reasons : whyTermsAreDropped(demands, offer);
  }

  return { kind: "NodePool", name: pool.name, taints: pool.taints, conflicts };
}
