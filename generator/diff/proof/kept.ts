import { isOnScalePath } from "../../analysis/guarantees.ts";
import { canHold } from "../../analysis/holding.ts";
import { keywordsAboveSee, rulesReading } from "../../analysis/visibility.ts";
import type { VersionModel } from "../../crd/model.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { structuralAt } from "../../crd/walk.ts";
import type { Sides } from "../types.ts";
import { versionsInUse } from "./defaults.ts";

/** Whether a check above a path can tell what is now kept there, in any version that clients use. */
export function isSeenFromAbove(versions: Sides<VersionModel>, path: SchemaPath): boolean {
  return versionsInUse(versions).some(
    ({ next }) =>
      (next === versions.next || canHold(next.root, path)) &&
      (rulesReading(next.root, path).some(({ depth }) => depth < path.length) ||
        keywordsAboveSee(next.root, path) ||
        isOnScalePath(next, path)),
  );
}

/**
 * Whether an apply may give up the last field of an object. That leaves a null, which is refused, unless the field had
 * been dropped already.
 */
export function mayBeEmptied({ root }: VersionModel, holder: SchemaPath): boolean {
  return holder.length > 0 && !structuralAt(root, holder)?.required.length;
}
