import { readsOf } from "../analysis/reads.ts";
import type { JsonPath } from "../common/json.ts";
import { samePath, startsWith } from "../crd/path.ts";
import type { RuleSite } from "../crd/sites.ts";
import { nodesOn } from "../crd/walk.ts";
import { cel, NoTranslation, text } from "./syntax.ts";
import { type Check, checkFor, type Settings } from "./validation.ts";

// A write to the scale subresource runs a CRD's rules on the whole object. A policy is shown only a Scale.

/** A rule's translation is exact but for writes to the scale subresource. */
export class ScaleGetsAround extends NoTranslation {}

function isAlwaysSet({ root }: RuleSite, names: readonly string[]): boolean {
  const nodes = nodesOn(
    root,
    names.map((name) => ({ kind: "property", name })),
  );
  return names.every((name, depth) => {
    const node = nodes[depth + 1];
    return node && !node.nullable && (node.default !== undefined || nodes[depth]?.required.includes(name));
  });
}

/** The check on a Scale for a rule that reads the count of replicas. Throws `ScaleGetsAround`. */
export function scaleCheckFor(site: RuleSite, settings: Omit<Settings, "roots">): Check | undefined {
  const count = site.version.scale?.specReplicasPath?.split(".").slice(1);
  const here: JsonPath = site.path.map((step) => (step.kind === "property" ? step.name : ""));
  if (!count || !startsWith(count, here)) return undefined;
  const reads = readsOf(site.rule, site.node, here.length === 0).map(({ reference, whole }) => ({
    path: [...here, ...reference.path.slice(1)],
    whole,
  }));
  const isOnTheWay = ({ path }: { path: JsonPath }): boolean => startsWith(count, path);
  if (!reads.some((read) => isOnTheWay(read) && (read.whole || samePath(read.path, count)))) return undefined;
  const hint =
    "Give the count a rule of its own, or enforce this one in the CRD. To accept the gap, `ignore` this code.";
  const refusal = (lack: string): ScaleGetsAround =>
    new ScaleGetsAround(`a write to the scale subresource changes ${count.join(".")}, and ${lack}`, hint);
  if (!reads.every((read) => isOnTheWay(read) && (!read.whole || samePath(read.path, count))))
    throw refusal("shows a policy nothing else of what the rule reads");
  const isSet = isAlwaysSet(site, count);
  if (site.rule.usesOldSelf && !isSet) throw refusal("shows a policy 0 for an old count that is absent");
  const [scaled, before] = [cel`object.?spec.?replicas.orValue(0)`, cel`oldObject.?spec.?replicas.orValue(0)`];
  const [object, oldObject] = [scaled, before].map((replicas, index) =>
    settings.variables.share(
      [index === 0 ? "scaled" : "oldScaled"],
      cel`dyn(${count.reduceRight((value, name) => cel`{${text(name)}: ${value}}`, replicas)})`,
    ),
  ) as [typeof scaled, typeof before];
  // An old count of 0 may stand for an absent one, which the write would change.
  const ratchetsIf = isSet ? undefined : cel`${before} != 0`;
  return checkFor(site, { ...settings, roots: { object, oldObject, prefix: ["scaled"] }, ratchetsIf });
}
