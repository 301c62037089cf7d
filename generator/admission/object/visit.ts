import type { Json } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import type { FieldPointer } from "../field-pointer.ts";

type Visitor = (value: Json, node: Structural, pointer: FieldPointer) => void;

/** Visits a value and all under it that has a schema, parents first, but only where the `HAS_…` bit `wanted` leads. */
export function visitValues(
  value: Json,
  node: Structural,
  pointer: FieldPointer,
  wanted: number,
  visit: Visitor,
): void {
  if (typeof value !== "object" || value === null || !(node.contents & wanted)) return;
  visit(value, node, pointer);
  if (Array.isArray(value)) {
    const { items } = node;
    if (!items || !(items.contents & wanted)) return;
    for (const [index, item] of value.entries()) visitValues(item, items, pointer.entry(index), wanted, visit);
    return;
  }
  for (const key of Object.keys(value)) {
    const property = node.properties.get(key);
    const child = property ?? node.values;
    if (child && child.contents & wanted) {
      visitValues(value[key] as Json, child, property ? pointer.child(key) : pointer.entry(key), wanted, visit);
    }
  }
}
