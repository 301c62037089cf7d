import { rulesReading } from "../analysis/visibility.ts";
import { formatPath } from "../crd/path.ts";
import type { NodeSite } from "../crd/sites.ts";
import type { Structural } from "../crd/structural.ts";
import { nodesOn } from "../crd/walk.ts";
import type { LintCheck } from "./check.ts";

const SAYS_SWITCH =
  /\b(if|when) (\w+ ){0,3}(set|unset|specified|unspecified|omitted|present|provided|defined|nil|empty)\b|\b(enables?|turns? on|overrides?)\b/i;

/** What a user would expect to be filled in. A zero reads the same whether or not it is. */
function hasTellingDefault(node: Structural): boolean {
  return node.default !== undefined && ![false, 0, ""].includes(node.default as never);
}

/** Whether every object has the node, but for `spec` or `status` at the top. */
function isAlwaysThere({ root, path }: Pick<NodeSite, "root" | "path">): boolean {
  const nodes = nodesOn(root, path);
  return path.every((step, depth) => {
    if (step.kind !== "property") return false;
    return (
      (depth === 0 && step.name === "spec") ||
      nodes[depth]?.required.includes(step.name) ||
      nodes[depth + 1]?.default !== undefined
    );
  });
}

/**
 * Most optional objects switch something on, and then their defaults are rightly left out with them. This is one that
 * only groups settings: it needs no field, most have a default, and nothing speaks of its being set.
 */
function isLeftOutByMistake(site: NodeSite): boolean {
  const { root, node, path } = site;
  const fields = [...node.properties.values()];
  if (!fields.some(hasTellingDefault) || path.at(-1)?.kind !== "property" || node.nullable) return false;
  if (isAlwaysThere(site) || !isAlwaysThere({ root, path: path.slice(0, -1) })) return false;
  const needsField = node.required.some((name) => node.properties.get(name)?.default === undefined);
  const defaulted = fields.filter((field) => field.default !== undefined).length;
  // Where a lone default is in a documented object, the words mostly cover its absence.
  const least = node.schema.description === undefined ? 1 : 2;
  if (needsField || defaulted < least || 2 * defaulted < fields.length) return false;
  const parent = nodesOn(root, path).at(-2) as Structural;
  const isChoice = parent.oneOf.length + parent.anyOf.length > 0 || parent.maxProperties !== undefined;
  const isTested = rulesReading(root, path).some(({ depth, isIndirect }) => depth < path.length && !isIndirect);
  const hasSwitch = ["enabled", "enable"].some(
    (name) => node.properties.get(name)?.type === "boolean" && !node.properties.get(name)?.default,
  );
  return !isChoice && !isTested && !hasSwitch && !SAYS_SWITCH.test(String(node.schema.description));
}

export const unappliedDefault: LintCheck = {
  code: "unapplied-default",
  run: ({ nodes }) =>
    nodes.filter(isLeftOutByMistake).map(({ node, path, at }) => {
      const names = [...node.properties].filter(([, field]) => hasTellingDefault(field)).map(([name]) => name);
      return {
        message: `the default of ${names.join(" and ")} is never applied to an object that leaves out ${formatPath(path)}, which has no default itself`,
        path: at,
        hint: `Give ${formatPath(path)} default: {}.`,
        marker: `+kubebuilder:default={} on ${formatPath(path)}`,
      };
    }),
};
