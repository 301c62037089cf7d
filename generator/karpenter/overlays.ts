import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { compareText, isObject, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { formatJsonPath } from "../crd/path.ts";
import { readOverlay } from "./pool.ts";
import { currentKey, hasOneValuePerType, providerOf } from "./providers.ts";
import { canSatisfy, implies, type LabelRange, type PoolRequirement } from "./requirements.ts";

// The controller goes through the overlays of one weight by name, last first. It drops a whole overlay that sets
// what an earlier one has set for some instance type.

export interface PlacedOverlay extends Located {
  /** Overlays of different folders may be meant for different clusters. */
  folder: string;
}

type Selector = ReadonlyMap<string, readonly PoolRequirement[]>;

interface Overlay {
  manifest: PlacedOverlay;
  name: string;
  weight: number;
  selector: Selector;
  priceField: string | undefined;
  resources: string[];
  /** It may itself be dropped. */
  isDoubtful: boolean;
}

/** Whether the same thing is selected twice. Which instance types and pools there are is not known. */
type Overlap = "sure" | "possible" | undefined;

interface Conflict {
  with: Overlay;
  isSure: boolean;
  /** The resource, or undefined for the price. */
  resource: string | undefined;
}

function read(manifest: PlacedOverlay): Overlay {
  const { value } = manifest;
  const { provider, requirements } = readOverlay(manifest);
  const [weight, capacity] = [valueAt(value, ["spec", "weight"]), valueAt(value, ["spec", "capacity"])];
  return {
    manifest,
    name: stringAt(value, ["metadata", "name"]) ?? "",
    weight: typeof weight === "number" ? weight : 0,
    selector: groupBy(requirements, ({ key }) => currentKey(provider, key)),
    priceField: ["price", "priceAdjustment"].find((field) => stringAt(value, ["spec", field]) !== undefined),
    resources: isObject(capacity) ? Object.keys(capacity) : [],
    isDoubtful: false,
  };
}

function rangeOf(key: string): LabelRange {
  const values = providerOf().values.get(key);
  return { canBeAbsent: !values, values };
}

function isWithin(narrow: Selector, wide: Selector, keys: readonly string[]): boolean {
  return keys.every((key) => (wide.get(key) ?? []).every((one) => implies(rangeOf(key), narrow.get(key) ?? [], one)));
}

/** A price belongs to an offering, in one zone and of one capacity type. A resource belongs to the instance type. */
function overlapOf({ selector: a }: Overlay, { selector: b }: Overlay, isOfOffering: boolean): Overlap {
  const keys = [...new Set([...a.keys(), ...b.keys()])];
  const isShared = (key: string): boolean => canSatisfy(rangeOf(key), [...(a.get(key) ?? []), ...(b.get(key) ?? [])]);
  const ofType = keys.filter(hasOneValuePerType);
  if (!(isOfOffering ? keys : ofType).every(isShared)) return undefined;
  // One label of an instance type may rule out another, as a family does a category.
  return ofType.length <= 1 || isWithin(a, b, ofType) || isWithin(b, a, ofType) ? "sure" : "possible";
}

function conflictsOf(overlay: Overlay, applied: readonly Overlay[]): Conflict[] {
  const conflicts: Conflict[] = [];
  // Of resources, the controller remembers only the last overlay that gave an instance type any.
  let forgotten: Overlap;
  for (const other of [...applied].reverse()) {
    // Namesakes are one object, or else for different clusters.
    if (other.name === overlay.name) continue;
    const isThere = !other.isDoubtful && other.manifest.folder === overlay.manifest.folder;
    const ofPrice = overlay.priceField && other.priceField && overlapOf(overlay, other, true);
    if (ofPrice) conflicts.push({ with: other, isSure: isThere && ofPrice === "sure", resource: undefined });
    const ofType = forgotten !== "sure" && other.resources.length > 0 && overlapOf(overlay, other, false);
    if (!ofType) continue;
    const resource = overlay.resources.find((name) => other.resources.includes(name));
    const ofAll = [...other.selector.keys()].filter(hasOneValuePerType);
    if (resource) conflicts.push({ with: other, isSure: isThere && ofType === "sure" && !forgotten, resource });
    else forgotten = isThere && isWithin(overlay.selector, other.selector, ofAll) ? "sure" : "possible";
  }
  return conflicts;
}

function diagnosticOf({ manifest, weight, priceField }: Overlay, conflict: Conflict): Diagnostic {
  const { with: other, isSure, resource } = conflict;
  const { file, line } = other.manifest.locate();
  const both = `${JSON.stringify(other.name)} at ${file}:${line} has the weight ${weight} too, and sets ${resource ?? "the price"}`;
  const message = isSure
    ? `Karpenter does not apply this overlay: ${both} of the same instance types`
    : `${both}; if both select one instance type in one cluster, Karpenter does not apply this overlay`;
  const at = resource ? ["spec", "capacity", resource] : ["spec", priceField as string];
  const hint = "Give them different weights, or requirements that exclude each other.";
  const details = { ...manifest.locate(at, "key"), field: formatJsonPath(at), hint };
  return (isSure ? error : warning)("overlay-conflict", message, details);
}

/** For overlays that the controller finds sound, each by itself. */
export function overlayConflicts(manifests: readonly PlacedOverlay[]): Map<PlacedOverlay, Diagnostic> {
  const found = new Map<PlacedOverlay, Diagnostic>();
  for (const alike of groupBy(manifests.map(read), ({ weight }) => weight).values()) {
    const applied: Overlay[] = [];
    for (const overlay of alike.sort((a, b) => compareText(b.name, a.name))) {
      const conflicts = conflictsOf(overlay, applied);
      const conflict = conflicts.find(({ isSure }) => isSure) ?? conflicts[0];
      if (conflict) found.set(overlay.manifest, diagnosticOf(overlay, conflict));
      const isDoubtful = conflicts.some((one) => one.with.manifest.folder === overlay.manifest.folder);
      if (!conflict?.isSure) applied.push({ ...overlay, isDoubtful });
    }
  }
  return found;
}
