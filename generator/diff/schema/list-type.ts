import { isUniform } from "../../analysis/holding.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import { childNode } from "../../crd/documents.ts";
import { startsWith } from "../../crd/path.ts";
import { hasTransitionRules } from "../../crd/rules.ts";
import type { Structural } from "../../crd/structural.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { compatible, describe, loosening, suspected, without } from "../effects.ts";
import { isAtomic, isInsideAtomic } from "../proof/merging.ts";
import type { NodePair } from "../site.ts";
import type { Check, Evidence, PartChange } from "../types.ts";
import { searchAround } from "../witness/histories.ts";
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

/** Apply refuses a set of anything but scalars, and a list with keys if an item is null, even inside an atomic value. */
function takesApplies({ old, next }: NodePair): boolean {
  const item = childNode(old, 0);
  if (isAtomic(next)) return true;
  return !item.nullable && (next.listType === "map" ? old.listType === "map" : isScalarNode(item) && item.type !== "");
}

function listType(site: NodePair): PartChange[] {
  const { old, next, path, roots, trial, versions } = site;
  if (kindOf(old) === kindOf(next)) return [];
  const message = `list type changed from ${kindOf(old)} to ${kindOf(next)}`;
  const isUnmerged = isInsideAtomic(roots, path) && takesApplies(site) && isUniform(versions.old);
  if (isUnmerged && keepsItems(site) && !mattersToRules(site))
    return [
      (isAtomic(next) ? loosening : compatible)(`${message}, inside a value that is only replaced whole`, LIST_TYPE),
    ];
  const blame: Blame = (fault, at) => startsWith(fault.path, at) && fault.text.includes("Duplicate value");
  const { samples } = trial.builder.solver;
  const reordered = (): Evidence | undefined => {
    const items = samples.list(old, 2);
    const [stored, placed] = [items, items.toReversed()].map((value) => trial.builder.withValue(path, value));
    const rules = rulesReading(roots.next, path).map(({ rule }) => rule.written);
    const update = placed && stored && { ...placed, stored: stored.object };
    return trial.judge(update, ({ rule }) => rule !== undefined && rules.includes(rule));
  };
  const refused = (keepsItems(site) ? undefined : trial.withValues(path, samples.repeats(old), blame)) ?? reordered();
  return [refused ? suspected(refused, message, LIST_TYPE) : remerged(site, message, isAtomic(next), LIST_TYPE)];
}

function remerged({ trial, path }: NodePair, message: string, isReplaced: boolean, key: string): PartChange {
  const effect = isReplaced ? "replaces it whole, with what others wrote in it" : "keeps entries that it replaced";
  return suspected(searchAround(trial, path), `${message}; server-side apply now ${effect}`, key);
}

function mapType(site: NodePair): PartChange[] {
  const [before, after] = [site.old, site.next].map(({ schema }) => schema[MAP_TYPE] ?? "granular");
  if (before === after) return [];
  const message = describe("map type", before, after);
  return isInsideAtomic(site.roots, site.path)
    ? [compatible(`${message}, inside a value that is only replaced whole`, MAP_TYPE)]
    : [remerged(site, message, after === "atomic", MAP_TYPE)];
}

export const collections: Check<NodePair> = {
  name: "list-type",
  keys: [LIST_TYPE, "x-kubernetes-list-map-keys", MAP_TYPE],
  run: (site) => [...listType(site), ...mapType(site)],
};
