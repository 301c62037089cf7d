import { formatPath } from "../crd/path.ts";
import { isScalarNode } from "../synthesis/samples.ts";
import type { LintCheck } from "./check.ts";

export const unmergeableSet: LintCheck = {
  code: "unmergeable-set",
  run: ({ nodes }) =>
    nodes.flatMap(({ node: { listType, items }, path, at }) => {
      if (listType !== "set" || !items || isScalarNode(items)) return [];
      const hasFields = items.properties.size > 0;
      return {
        message: `the items of this set are ${items.type === "array" ? "lists" : "objects"}, so server-side apply refuses every object that has one`,
        path: [...at, "x-kubernetes-list-type"],
        hint: `Make the list atomic${hasFields ? ", or a map with x-kubernetes-list-map-keys" : ""}.`,
        marker: `+listType=atomic on ${formatPath(path)}${hasFields ? ", or +listType=map with +listMapKey" : ""}`,
      };
    }),
};
