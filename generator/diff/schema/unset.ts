import { isOnScalePath } from "../../analysis/guarantees.ts";
import { canHold, isInMetadata, isUniform, mayRelyOnRatcheting, sourcesOf, storesOf } from "../../analysis/holding.ts";
import { keywordsAboveSee, rulesReading } from "../../analysis/visibility.ts";
import { jsonEquals } from "../../common/json.ts";
import type { VersionModel } from "../../crd/model.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { isResourceField } from "../../crd/structural.ts";
import { structuralAt } from "../../crd/walk.ts";
import { compatible, describe, suspected } from "../effects.ts";
import { isDefaultHarmless, versionsInUse } from "../proof/defaults.ts";
import { mayStrandNull } from "../proof/kept.ts";
import type { NodePair } from "../site.ts";
import type { Check, Sides } from "../types.ts";
import { unsetBreak } from "../witness/side-effects.ts";

/** Whether the old schema refused a null here, so that no history has one. */
function refusedNull({ old, path, versions }: NodePair): boolean {
  if (old.nullable) return old.enum.length > 0 && isUniform(versions.old);
  return path.at(-1)?.kind === "items" && old.type !== "" && old.default === undefined;
}

export const defaultValue: Check<NodePair> = {
  name: "default",
  keys: ["default"],
  run: (site) => {
    const { old, next, path } = site;
    if (jsonEquals(old.default, next.default)) return [];
    const message = describe("default", old.default, next.default);
    const isHarmless =
      old.default === undefined &&
      (path.at(-1)?.kind === "items"
        ? refusedNull(site) && isUniform(site.versions.old)
        : isDefaultHarmless(site, path, next));
    return [isHarmless ? compatible(message, "default") : suspected(unsetBreak(site, path), message, "default")];
  },
};

function keepsNull({ root }: VersionModel, path: SchemaPath): boolean {
  return structuralAt(root, path)?.nullable ?? canHold(root, path);
}

function meetsNull({ old, next }: Sides<VersionModel>, path: SchemaPath): boolean {
  const { root } = next;
  const [step, parent] = [path.at(-1), path.slice(0, -1)];
  const isOfResource =
    step?.kind === "property" &&
    isResourceField(step.name) &&
    (path.length === 1 || structuralAt(root, parent)?.embedded === true);
  // A rule takes a null field for an absent one, unless it compares what holds it. In a map it counts.
  const isRead =
    step?.kind === "property" && !structuralAt(root, parent)?.values
      ? rulesReading(root, path).some(({ seesHolder }) => seesHolder)
      : rulesReading(root, parent).length > 0;
  const isChecked =
    Boolean(structuralAt(root, path)?.enum.length) || keywordsAboveSee(root, path) || isOnScalePath(next, path);
  return isRead || isChecked || isOfResource || isInMetadata(root, path) || mayRelyOnRatcheting(old, path);
}

/** A null used to be dropped or defaulted. Now it stays, where it may displace a default or meet a check. */
function isNullUnseen(site: NodePair): boolean {
  const { path, versions } = site;
  const sources = [versions.old, versions.next].flatMap(sourcesOf);
  if (sources.some(({ root }) => structuralAt(root, path)?.default !== undefined)) return false;
  if (refusedNull(site)) return isUniform(versions.old);
  // Without a type, apply stored a null already, and only reading dropped it.
  if (site.old.type === "" && !site.old.intOrString) return false;
  if (mayStrandNull(site, path)) return false;
  const isStored = storesOf(versions.next.crd).some((store) => keepsNull(store, path));
  return !versionsInUse(versions).some(
    (one) => (one.next === versions.next || (isStored && keepsNull(one.next, path))) && meetsNull(one, path),
  );
}

export const nullable: Check<NodePair> = {
  name: "nullable",
  keys: ["nullable"],
  run: (site) => {
    const { old, next, path } = site;
    if (old.nullable === next.nullable) return [];
    const message = next.nullable
      ? "is now nullable, so a null is kept"
      : "is no longer nullable, so a null is not kept";
    const isHarmless = next.nullable ? isNullUnseen(site) : refusedNull(site);
    return [
      isHarmless ? compatible(message, "nullable") : suspected(unsetBreak(site, path, null), message, "nullable"),
    ];
  },
};
