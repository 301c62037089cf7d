import { formatPath } from "../crd/path.ts";
import type { NodeSite } from "../crd/sites.ts";
import { nodesOn } from "../crd/walk.ts";
import type { LintCheck } from "./check.ts";
import { isFromGoTypes } from "./markers.ts";

const SAYS_MARKER = /\b(empty|presence|marker|reserved|placeholder|no (fields|options|configuration|parameters))\b/i;

function keepsNothing({ root, node, path }: NodeSite): boolean {
  if (node.type !== "object" || node.properties.size > 0 || node.allowsOtherKeys !== undefined) return false;
  if (node.preservesUnknown || node.embedded || node.maxProperties === 0 || path.length === 0) return false;
  const parent = nodesOn(root, path).at(-2);
  // A list hands the preserving on to its items.
  if (path.at(-1)?.kind === "items" && parent?.preservesUnknown) return false;
  return !(isMetadata(path) && (path.length === 1 || parent?.embedded));
}

function isMetadata(path: NodeSite["path"]): boolean {
  const step = path.at(-1);
  return step?.kind === "property" && step.name === "metadata";
}

/** A member that an enum beside it selects by name may well have no settings. */
function isUnionMember({ root, path }: NodeSite): boolean {
  const step = path.at(-1);
  const siblings = [...(nodesOn(root, path).at(-2)?.properties.values() ?? [])];
  const name = step?.kind === "property" && step.name.toLowerCase();
  return siblings.some((field) =>
    field.enum.some((value) => typeof value === "string" && value.toLowerCase() === name),
  );
}

/** controller-gen writes an empty object for an empty Go struct, which is a switch, and also for nested metadata. */
function isMeantToBeEmpty({ version, node, path }: NodeSite): boolean {
  const { description } = node.schema;
  if (typeof description !== "string" || isMetadata(path)) return false;
  return isFromGoTypes(version) || SAYS_MARKER.test(description);
}

export const emptyObject: LintCheck = {
  code: "empty-object",
  run: ({ nodes }) =>
    nodes
      .filter((site) => keepsNothing(site) && !isUnionMember(site) && !isMeantToBeEmpty(site))
      .map(({ at, path }) => ({
        message: "this object has no properties and keeps no unknown fields, so whatever is written in it is pruned",
        path: at,
        hint: isMetadata(path)
          ? "Declare its labels and annotations; controller-gen does so with crd:generateEmbeddedObjectMeta=true."
          : "Declare its properties, or set x-kubernetes-preserve-unknown-fields: true. If it is meant to be empty, say so with maxProperties: 0.",
        marker: isMetadata(path) ? undefined : `+kubebuilder:pruning:PreserveUnknownFields on ${formatPath(path)}`,
      })),
};
