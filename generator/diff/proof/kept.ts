import { judgeValue } from "../../admission/index.ts";
import { applyDefaults } from "../../admission/object/defaults.ts";
import { isOnScalePath } from "../../analysis/guarantees.ts";
import { canHold } from "../../analysis/holding.ts";
import { keywordsAboveSee, rulesReading } from "../../analysis/visibility.ts";
import type { Json } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import type { VersionModel } from "../../crd/model.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { structuralAt } from "../../crd/walk.ts";
import type { NodePair } from "../site.ts";
import type { Sides } from "../types.ts";
import { versionsInUse } from "./defaults.ts";
import { isInsideAtomic } from "./merging.ts";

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

/**
 * A second writer owns the null that it now leaves in a field. The objects around it then outlast the apply that gives
 * them up, with nothing else in them, and a check may refuse that.
 */
export function mayStrandNull({ roots, options }: NodePair, path: SchemaPath): boolean {
  const isRequired = (at: SchemaPath, name: string): boolean =>
    structuralAt(roots.old, at.slice(0, -1))?.required.includes(name) === true;
  if (isInsideAtomic(roots, path)) return false;
  let left: Json = null;
  for (let depth = path.length - 1; depth > 0; depth--) {
    const [at, step, own] = [path.slice(0, depth), path[depth], path[depth - 1]];
    const node = structuralAt(roots.next, at);
    // An item, or an entry of a map, goes whole. A null in a required field was refused.
    if (!node || step?.kind !== "property" || own?.kind !== "property") return false;
    if (left === null && isRequired(path, step.name)) return false;
    left = withField({}, step.name, left);
    applyDefaults(left, node);
    if (isRequired(at, own.name)) continue;
    const isSeen = rulesReading(roots.next, at).some((reader) => reader.depth < depth);
    if (isSeen || keywordsAboveSee(roots.next, at) || judgeValue(node.schema, left, options).length > 0) return true;
  }
  return false;
}
