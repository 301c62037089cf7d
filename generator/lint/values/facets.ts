import type { NodeSite } from "../../crd/sites.ts";
import type { Structural } from "../../crd/structural.ts";
import { childOf } from "../../crd/walk.ts";

/** All the schemas that a value must meet. The first is its node. */
export type Facets = readonly [Structural, ...Structural[]];

export function withAllOf(node: Structural): Structural[] {
  return [node, ...node.allOf.flatMap(withAllOf)];
}

/** A node, its `allOf`, and what the `allOf` of a node above says of it. */
export function facetsAt({ root, path }: Pick<NodeSite, "root" | "path">): Facets {
  let [node, others] = [root, root.allOf.flatMap(withAllOf)];
  for (const step of path) {
    node = childOf(node, step) as Structural;
    if (others.length + node.allOf.length > 0)
      others = [...others.flatMap((other) => childOf(other, step) ?? []), ...node.allOf].flatMap(withAllOf);
  }
  return [node, ...others];
}
