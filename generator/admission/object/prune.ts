import { isObject, type Json, type JsonObject, type JsonPath } from "../../common/json.ts";
import { formatJsonPath } from "../../crd/path.ts";
import { isResourceField, type Structural } from "../../crd/structural.ts";

export interface UnknownField {
  field: string;
  path: JsonPath;
}

interface Walk {
  path: (string | number)[];
  unknown: UnknownField[];
}

/** Removes, in place, the fields that the schema does not know and the nulls that it neither allows nor replaces. */
export function prune(value: Json, node: Structural, isResource = node.embedded): UnknownField[] {
  const walk: Walk = { path: [], unknown: [] };
  if (isObject(value)) pruneObject(value, node, node.preservesUnknown, isResource, walk);
  else pruneValue(value, node, false, walk);
  return walk.unknown;
}

/** `preserving` passes from a list that preserves unknown fields to its items, but not to an object's fields. */
function pruneValue(value: Json, node: Structural | undefined, preserving: boolean, walk: Walk): void {
  if (typeof value !== "object" || value === null || (preserving && !node)) return;
  const preserves = preserving || node?.preservesUnknown === true;
  if (!Array.isArray(value)) {
    pruneObject(value, node, preserves, node?.embedded === true, walk);
    return;
  }
  for (let index = 0; index < value.length; index++) {
    walk.path.push(index);
    pruneValue(value[index] as Json, node?.items, preserves, walk);
    walk.path.pop();
  }
}

function pruneObject(
  object: JsonObject,
  node: Structural | undefined,
  preserves: boolean,
  isResource: boolean,
  walk: Walk,
): void {
  for (const key in object) {
    const value = object[key] as Json;
    const child = node?.properties.get(key) ?? node?.values;
    if (child && typeof value !== "object") continue;
    walk.path.push(key);
    if (isDroppedNull(value, child)) {
      delete object[key];
    } else if (isResource && isResourceField(key)) {
      if (child) dropNulls(value, child);
    } else if (child || node?.allowsOtherKeys !== undefined) {
      pruneValue(value, child, false, walk);
    } else if (!preserves) {
      delete object[key];
      walk.unknown.push({ field: formatJsonPath(walk.path), path: [...walk.path] });
    }
    walk.path.pop();
  }
}

function isDroppedNull(value: Json, node: Structural | undefined): boolean {
  return value === null && node !== undefined && !node.nullable && node.default === undefined;
}

function dropNulls(value: Json, node: Structural): void {
  if (!isObject(value)) return;
  for (const key of Object.keys(value)) {
    const child = node.properties.get(key) ?? node.values;
    if (isDroppedNull(value[key] as Json, child)) delete value[key];
    else if (child) dropNulls(value[key] as Json, child);
  }
}
