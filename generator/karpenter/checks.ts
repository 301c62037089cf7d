import { type Diagnostic, hasErrors } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { type JsonPath, stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { listedValueError } from "../config/label-values.ts";
import { formatJsonPath } from "../crd/path.ts";
import { sitesOf } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";
import {
  collectFindings,
  isKarpenters,
  itemsAt,
  type NodeSelection,
  readOverlay,
  readPool,
  type WrittenRequirement,
} from "./pool.ts";
import { CAPACITY_TYPE_LABEL, currentKey, type Provider } from "./providers.ts";
import { type ListedLabels, overlayRefusals, poolRefusals } from "./refusals.ts";
import { canSatisfy, formatRequirement } from "./requirements.ts";
import { scheduleError } from "./schedule.ts";
import { unknownKeyWarnings } from "./unknown-keys.ts";

const BUDGETS = ["spec", "disruption", "budgets"];

/** The controller only logs an unknown value that stands beside a known one, and says nothing of one in `NotIn`. */
function unknownValues(manifest: Located, provider: Provider, all: readonly WrittenRequirement[]): Diagnostic[] {
  return collectFindings(manifest, "unknown-label-value", "No node has this value.", (note) => {
    for (const { key, values, at } of all) {
      const known = provider.values.get(key);
      if (!known) continue;
      for (const [index, value] of values.entries()) {
        if (known.includes(value)) continue;
        note(at.at(-1) === key ? at : [...at, "values", index], listedValueError({ key, values: known }, value));
      }
    }
  });
}

function contradiction(provider: Provider, key: string, onKey: readonly WrittenRequirement[]): string | undefined {
  const wanted = Math.max(1, ...onKey.map(({ minValues }) => minValues ?? 1));
  const label = { canBeAbsent: wanted === 1 && key !== CAPACITY_TYPE_LABEL, values: provider.values.get(key) };
  if (canSatisfy(label, onKey, wanted)) return undefined;
  const all = onKey.map(formatRequirement).join(" and ");
  return canSatisfy({ ...label, canBeAbsent: false }, onKey)
    ? `minValues is ${wanted}, but fewer values meet ${all}`
    : `no node can meet ${all}`;
}

function contradictions(manifest: Located, provider: Provider, all: readonly WrittenRequirement[]): Diagnostic[] {
  const hint = "All the requirements and labels must hold at once. Remove or widen one.";
  return collectFindings(manifest, "contradictory-requirements", hint, (note) => {
    for (const [key, onKey] of groupBy(all, (requirement) => currentKey(provider, requirement.key))) {
      const last = onKey.at(-1) as WrittenRequirement;
      // The usual case, in which only a label with known values can fail.
      if (onKey.length === 1 && !last.minValues && (last.operator === "In" || !provider.values.has(key))) continue;
      note(last.at, contradiction(provider, key, onKey));
    }
  });
}

function scheduleErrors(pool: Located): Diagnostic[] {
  const budgets = itemsAt(pool.value, BUDGETS);
  if (budgets.length === 0) return [];
  const hint = "Karpenter disrupts none of this pool's nodes while a budget's schedule does not parse.";
  return collectFindings(pool, "budget-schedule", hint, (note) => {
    for (const [budget, at] of budgets) {
      const schedule = stringAt(budget, ["schedule"]);
      const cause = schedule && scheduleError(schedule);
      if (cause) note([...at, "schedule"], `${JSON.stringify(schedule)} is no cron schedule: ${cause}`);
    }
  });
}

/** Whether a requirement is sure to draw no finding, if it is the only one on its key. */
function isUnremarkable(provider: Provider, { key, operator, values, minValues }: WrittenRequirement): boolean {
  if (minValues || provider.aliases.has(key)) return false;
  const known = provider.values.get(key);
  return !known || (operator === "In" && values.every((value) => known.includes(value)));
}

function withRequirementFindings(selection: NodeSelection, refusals: Diagnostic[]): Diagnostic[] {
  const { manifest, provider } = selection;
  const all = selection.labels.concat(selection.requirements);
  const keys = new Set<string>();
  if (all.every((one) => isUnremarkable(provider, one) && keys.add(one.key)) && keys.size === all.length)
    return refusals;
  // A requirement that is refused would mostly be named again, for the same cause.
  const sound = refusals.length === 0 ? all : all.filter(({ at }) => !refusals.some(isAbout(at)));
  return [...refusals, ...unknownValues(manifest, provider, sound), ...contradictions(manifest, provider, sound)];
}

function isAbout(at: JsonPath): (diagnostic: Diagnostic) => boolean {
  const prefix = `${formatJsonPath(at)}.`;
  return ({ field }) => `${field}.`.startsWith(prefix);
}

/** The label keys that a CRD's rules spell out. */
function keysInRules(crd: Crd): { key: string }[] {
  return sitesOf(crd)
    .flatMap(({ schema }) => schema["x-kubernetes-validations"] ?? [])
    .flatMap((rule) => String(rule?.rule).match(/[\w.-]+\/[\w.-]+/g) ?? [])
    .map((key) => ({ key }));
}

/** Finds what is wrong with a NodePool or NodeOverlay that the API server takes. Undefined for other CRDs. */
export function createKarpenterCheck(
  crd: Crd,
  domains: ListedLabels,
  checkClaim: (pool: NodeSelection) => Diagnostic[],
): ((manifest: Located) => Diagnostic[]) | undefined {
  const isPool = isKarpenters(crd, "NodePool");
  if (!isPool && !isKarpenters(crd, "NodeOverlay")) return undefined;
  // Few manifests have a restricted label, for which alone the rules are searched.
  let inRules: { key: string }[] | undefined;
  const ofCrd = {
    get labels() {
      inRules ??= keysInRules(crd);
      return inRules;
    },
  };
  const listed = [...domains, ofCrd];
  return (manifest) => {
    if (!isPool) {
      const overlay = readOverlay(manifest);
      return withRequirementFindings(overlay, overlayRefusals(overlay, listed));
    }
    const pool = readPool(manifest);
    const found = withRequirementFindings(pool, poolRefusals(manifest, listed, pool));
    // The controller gets as far as a claim only with a pool that it takes.
    if (!hasErrors(found)) found.push(...checkClaim(pool));
    return found.concat(unknownKeyWarnings(pool, listed), scheduleErrors(manifest));
  };
}
