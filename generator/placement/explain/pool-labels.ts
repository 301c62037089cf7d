import { groupBy } from "../../common/group.ts";
import {
  currentKey,
  hasOneValuePerType,
  INSTANCE_TYPE_LABEL,
  NODE_POOL_LABEL,
  nodeClassLabel,
} from "../../karpenter/providers.ts";
import {
  canSatisfy,
  formatRequirement,
  implies,
  type LabelRange,
  type PoolRequirement,
  type Requirement,
} from "../../karpenter/requirements.ts";
import type { NodePool } from "../nodes.ts";
import type { Reason } from "./fit.ts";
import type { LaunchedLabels } from "./launched-labels.ts";

const ANY_VALUE: LabelRange = { canBeAbsent: true };
const ABSENT: LabelRange = { canBeAbsent: true, values: [] };

/** The labels that every node of the pool gets. */
function fixedLabels({ name, labels, nodeClass }: NodePool): PoolRequirement[] {
  const fixed = new Map(labels).set(NODE_POOL_LABEL, name);
  fixed.set("karpenter.sh/registered", "true").set("karpenter.sh/initialized", "true");
  if (nodeClass?.group && nodeClass.kind) fixed.set(nodeClassLabel(nodeClass.group, nodeClass.kind), nodeClass.name);
  return [...fixed].map(([key, value]) => ({ key, operator: "In", values: [value] }));
}

function formatAll(requirements: readonly PoolRequirement[]): string {
  return requirements.map(formatRequirement).join(" and ");
}

/** What the labels of a pool's nodes can be. A well-known one that it leaves open can be anything; a custom one is absent. */
export class PoolLabels {
  readonly #launched: LaunchedLabels;
  readonly #fixed: Map<string, PoolRequirement[]>;
  readonly #required: Map<string, PoolRequirement[]>;
  readonly #minValues: { key: string; least: number }[];

  constructor(pool: NodePool, launched: LaunchedLabels) {
    this.#launched = launched;
    this.#fixed = this.#byKey(fixedLabels(pool));
    this.#required = this.#byKey(pool.requirements);
    this.#minValues = [...this.#required]
      .map(([key, requirements]) => ({ key, least: Math.max(...requirements.map(({ minValues }) => minValues ?? 0)) }))
      .filter(({ least }) => least > 0);
  }

  /** Why no instance type can satisfy the pool, whatever the pod. Custom labels play no part in choosing one. */
  contradictions(): string[] {
    const unmet = [...new Set([...this.#fixed.keys(), ...this.#required.keys()])].filter((key) => {
      const range = this.#launched.rangeOf(key);
      return range && !canSatisfy(range, this.#offered(key));
    });
    if (unmet.length > 0) return unmet.map((key) => `no node can have ${formatAll(this.#offered(key))}`);
    return this.#tooFewValues(new Map()).map((shortage) => `it has ${shortage}`);
  }

  /** Why no node of the pool satisfies all of these. */
  conflicts(requirements: readonly Requirement[]): Reason[] {
    return [...this.#byKey(requirements)].flatMap(([key, wanted]) => this.#conflict(key, wanted, this.#rangeOf(key)));
  }

  /** Why Karpenter cannot launch a node that is made for these. */
  launchConflicts(requirements: readonly Requirement[]): Reason[] {
    const byKey = this.#byKey(requirements);
    const reasons = [...byKey].flatMap(([key, wanted]) => {
      const range = this.#plannedRangeOf(key);
      // Karpenter makes up a value for a label that nothing defines, if the pod excludes some and names none.
      const has = (operator: string): boolean => wanted.some((each) => each.operator === operator);
      if (range === ABSENT && has("NotIn") && !has("In")) return this.#conflict(key, wanted, ANY_VALUE);
      const ofNodes = this.#conflict(key, wanted, this.#rangeOf(key));
      if (ofNodes.length > 0 || canSatisfy(range, wanted)) return ofNodes;
      const why = "Karpenter launches no node for a label that the provider adds only later; set it in the pool";
      return [{ cause: "label" as const, message: `needs ${formatAll(wanted)}, but ${why}` }];
    });
    if (reasons.length > 0) return reasons;
    return this.#tooFewValues(byKey).map((shortage) => ({
      cause: "requirement",
      message: `needs ${formatAll(requirements)}, which leaves the pool ${shortage}`,
    }));
  }

  /** Why a node that was launched with no thought of the pod may fail these. */
  staticConflicts(requirements: readonly Requirement[]): Reason[] {
    const reasons = this.conflicts(requirements);
    if (reasons.length > 0) return reasons;
    return requirements
      .filter((wanted) => {
        const key = currentKey(this.#launched.provider, wanted.key);
        return !implies(this.#rangeOf(key), this.#offered(key), wanted);
      })
      .map((wanted) => ({
        cause: "pool",
        message: `needs ${formatRequirement(wanted)}, but the pool leaves that open, and is static, so it launches no node for a pod`,
      }));
  }

  #byKey<T extends PoolRequirement>(requirements: readonly T[]): Map<string, T[]> {
    return groupBy(requirements, ({ key }) => currentKey(this.#launched.provider, key));
  }

  #offered(key: string): PoolRequirement[] {
    return [...(this.#fixed.get(key) ?? []), ...(this.#required.get(key) ?? [])];
  }

  #rangeOf(key: string): LabelRange {
    const planned = this.#plannedRangeOf(key);
    return planned === ABSENT ? (this.#launched.provider.stamped.get(key) ?? ABSENT) : planned;
  }

  /** As far as Karpenter knows it before a launch. */
  #plannedRangeOf(key: string): LabelRange {
    return this.#launched.rangeOf(key) ?? (this.#fixed.has(key) || this.#required.has(key) ? ANY_VALUE : ABSENT);
  }

  #conflict(key: string, wanted: readonly Requirement[], range: LabelRange): Reason[] {
    if (canSatisfy(range, [...this.#offered(key), ...wanted])) return [];
    const because = (cause: Reason["cause"], why: string): Reason[] => [
      { cause, message: `needs ${formatAll(wanted)}, but ${why}` },
    ];
    const [fixed, required] = [this.#fixed.get(key), this.#required.get(key)];
    if (fixed) return because("label", `the pool's nodes have ${JSON.stringify(fixed[0]?.values?.[0])}`);
    if (required) return because("requirement", `the pool requires ${formatAll(required)}`);
    const isCustom = range === ABSENT;
    return because(
      "label",
      isCustom ? "the pool does not define the label" : "no node that Karpenter launches is like that",
    );
  }

  /** Karpenter counts the values of the instance types that are left, be they wanted or not. */
  #tooFewValues(wanted: ReadonlyMap<string, readonly Requirement[]>): string[] {
    const leaves = (key: string, least: number): boolean =>
      canSatisfy(
        { ...this.#rangeOf(key), canBeAbsent: false },
        [...this.#offered(key), ...(wanted.get(key) ?? [])],
        least,
      );
    return this.#minValues.flatMap(({ key, least }) => {
      const range = this.#launched.rangeOf(key);
      if (!range) return [`minValues on ${key}, which no instance type has`];
      const isMet = hasOneValuePerType(key)
        ? leaves(key, least) && leaves(INSTANCE_TYPE_LABEL, least)
        : least <= (range.values?.length ?? least);
      return isMet ? [] : [`fewer than its minValues of ${least} for ${key}`];
    });
  }
}
