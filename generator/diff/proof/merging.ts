import type { SchemaPath } from "../../crd/path.ts";
import type { Structural } from "../../crd/structural.ts";
import { nodesOn } from "../../crd/walk.ts";
import type { Sides } from "../types.ts";

/** Whether server-side apply replaces a node's value whole, and gives it one owner. */
export function isAtomic({ type, intOrString, listType, schema }: Structural): boolean {
  if (type === "array") return listType !== "set" && listType !== "map";
  return type === "object" ? schema["x-kubernetes-map-type"] === "atomic" : type !== "" || intOrString;
}

/** Whether apply never merges at a path, because it replaces something above it whole under both schemas. */
export function isInsideAtomic({ old, next }: Sides<Structural>, path: SchemaPath): boolean {
  const [before, after] = [nodesOn(old, path.slice(0, -1)), nodesOn(next, path.slice(0, -1))];
  return path.length > 0 && before.some((node, depth) => isAtomic(node) && after[depth] && isAtomic(after[depth]));
}

/**
 * Whether apply treats a field the same once no schema names it. Lists are then atomic and objects are not; and whoever
 * applies an object comes to own all of it, so that it goes with what others wrote in it.
 */
export function mergesAsUnnamed(node: Structural, values: Structural | undefined): boolean {
  return isAtomic(node) && (node.type !== "object" || (values !== undefined && isAtomic(values)));
}
