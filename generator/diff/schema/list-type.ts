import { rulesReading } from "../../analysis/visibility.ts";
import { childNode } from "../../crd/documents.ts";
import { startsWith } from "../../crd/path.ts";
import { hasTransitionRules } from "../../crd/rules.ts";
import type { Structural } from "../../crd/structural.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { compatible, describe, suspected, unknown, without } from "../effects.ts";
import type { Check, NodePair, PartChange, Witness } from "../types.ts";
import type { Blame } from "../witness/trial.ts";

const LIST_TYPE = "x-kubernetes-list-type";
const MAP_TYPE = "x-kubernetes-map-type";

function kindOf({ listType, listMapKeys }: Structural): string {
  return listType === "map" ? `map by ${listMapKeys.toSorted().join(", ")}` : listType || "atomic";
}

/** Whether items that were distinct enough before still are. */
function keepsItems({ old, next }: NodePair): boolean {
  if (kindOf(next) === "atomic" || (old.maxItems !== undefined && old.maxItems <= 1 && !old.items?.nullable))
    return true;
  return old.listType === "map" && (next.listType === "set" || without(old.listMapKeys, next.listMapKeys).length === 0);
}

/** The list type decides how rules compare and join lists, and which stored item an item is held against. */
function mattersToRules({ next, path, roots }: NodePair): boolean {
  const pairsItems = next.items !== undefined && hasTransitionRules(next.items);
  return pairsItems || rulesReading(roots.next, path).some(({ isWhole }) => isWhole);
}

/** Server-side apply no longer removes entries that were applied under the old type, so they meet the new ones. */
function refusesLeftovers({ next, path, roots }: NodePair): boolean {
  const isBounded = [next.maxItems, next.maxProperties, next.not].some((keyword) => keyword !== undefined);
  const isCombined = [next.enum, next.allOf, next.anyOf, next.oneOf].some(({ length }) => length > 0);
  return isBounded || isCombined || rulesReading(roots.next, path).length > 0;
}

function remerged(site: NodePair, message: string, isAtomic: boolean, key: string): PartChange {
  if (isAtomic)
    return unknown(`${message}; server-side apply now replaces it whole, with what others wrote in it`, key);
  return refusesLeftovers(site)
    ? unknown(`${message}; server-side apply now keeps entries that it replaced, and may be refused for them`, key)
    : compatible(`${message}; server-side apply merges it differently`, key);
}

function listType(site: NodePair): PartChange[] {
  const { old, next, path, trial } = site;
  if (kindOf(old) === kindOf(next)) return [];
  const message = `list type changed from ${kindOf(old)} to ${kindOf(next)}`;
  const isUnmergeable = next.listType === "set" && !isScalarNode(childNode(next, 0));
  if (keepsItems(site) && isUnmergeable)
    return [unknown(`${message}; server-side apply refuses a set whose items are not scalars`, LIST_TYPE)];
  if (keepsItems(site) && !mattersToRules(site)) return [remerged(site, message, kindOf(next) === "atomic", LIST_TYPE)];
  const blame: Blame = (refusal, at) => startsWith(refusal.path, at) && refusal.message.startsWith("Duplicate value");
  const { samples } = trial.builder.solver;
  const reordered = (): Witness | undefined => {
    const items = samples.list(old, 2);
    const [stored, placed] = [items, items.toReversed()].map((value) => trial.builder.withValue(path, value));
    const rules = rulesReading(site.roots.next, path).map(({ rule }) => rule.written);
    const update = placed && stored && { ...placed, stored: stored.object };
    return trial.judge(update, ({ rule }) => rule !== undefined && rules.includes(rule));
  };
  return [suspected(trial.withValues(path, samples.repeats(old), blame) ?? reordered(), message, LIST_TYPE)];
}

function mapType(site: NodePair): PartChange[] {
  const [before, after] = [site.old, site.next].map(({ schema }) => schema[MAP_TYPE] ?? "granular");
  return before === after ? [] : [remerged(site, describe("map type", before, after), after === "atomic", MAP_TYPE)];
}

export const collections: Check<NodePair> = {
  name: "list-type",
  keys: [LIST_TYPE, "x-kubernetes-list-map-keys", MAP_TYPE],
  run: (site) => [...listType(site), ...mapType(site)],
};
