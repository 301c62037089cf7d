import { getOwn, isObject, type Json, type JsonObject, type JsonPath, setOwn } from "../../common/json.ts";
import { childValue } from "../../crd/documents.ts";
import { itemStep } from "./field-set.ts";
import { DEDUCED, type ListType, type MapType, type MergeType, partFor } from "./merge-type.ts";

/** The applied items come in their own order, and the others stay where they were among them. */
function mergeItems(live: Json[], applied: Json[], list: ListType): Json[] {
  const liveSteps = live.map((item) => itemStep(item, list));
  const appliedSteps = applied.map((item) => itemStep(item, list));
  const isApplied = new Set(appliedSteps);
  // Two live items with one key are both replaced.
  const partners = new Map<string, Json>();
  for (const [index, step] of liveSteps.entries())
    partners.set(step, partners.has(step) ? null : (live[index] as Json));
  const shared = appliedSteps.filter((step) => partners.has(step));
  const merged: Json[] = [];
  let [atLive, atApplied, atShared] = [0, 0, 0];
  while (atLive < live.length || atApplied < applied.length) {
    const [liveStep, step] = [liveSteps[atLive], appliedSteps[atApplied]];
    const nextShared = shared[atShared];
    if (liveStep !== undefined && !isApplied.has(liveStep)) {
      merged.push(live[atLive++] as Json);
      continue;
    }
    if (liveStep !== undefined && liveStep !== nextShared) {
      atLive++;
      if (nextShared !== undefined) continue;
    } else if (liveStep === step) {
      atLive++;
    }
    if (step === undefined) continue;
    merged.push(merge(partners.get(step), applied[atApplied++] as Json, list.item()));
    if (step === nextShared) atShared++;
  }
  return merged;
}

function mergeFields(live: JsonObject, applied: JsonObject, map: MapType): JsonObject {
  const merged = { ...live };
  for (const [key, value] of Object.entries(applied))
    setOwn(merged, key, merge(getOwn(live, key), value, map.child(key) ?? DEDUCED));
  return merged;
}

/** A null leaves what is live in a list or object that merges. The result shares parts with both sides. */
export function merge(live: Json | undefined, applied: Json, type: MergeType): Json {
  const { list, map } = partFor(type, applied);
  if (list?.keys && Array.isArray(live) && live.length > 0) return mergeItems(live, (applied ?? []) as Json[], list);
  if (map && !map.isAtomic && isObject(live) && Object.keys(live).length > 0)
    return mergeFields(live, (applied ?? {}) as JsonObject, map);
  return applied;
}

/** The place in the manifest of a place in the merged object, as far as the manifest has it. */
export function pathInManifest([step, ...rest]: JsonPath, merged: Json, manifest: Json, type: MergeType): JsonPath {
  if (step === undefined) return [];
  const { list, map } = partFor(type, merged);
  const value = childValue(merged, step) ?? null;
  let own = step;
  if (list?.keys && Array.isArray(manifest)) {
    const wanted = itemStep(value, list);
    const isSame = (item: Json | undefined): boolean => item !== undefined && itemStep(item, list) === wanted;
    if (!isSame(childValue(manifest, step))) own = manifest.findIndex(isSame);
  }
  const written = childValue(manifest, own);
  if (written === undefined) return [];
  return [own, ...pathInManifest(rest, value, written, list?.item() ?? map?.child(String(step)) ?? DEDUCED)];
}
