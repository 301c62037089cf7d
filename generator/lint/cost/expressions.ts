import { type Bounds, type CostedExpression, costOf, type Location } from "../../admission/crd/cost/estimate.ts";
import { FieldPointer } from "../../admission/field-pointer.ts";
import { compileExpression } from "../../admission/rules/compile.ts";
import { type NodeSite, type RuleSite, selfOf } from "../../crd/sites.ts";
import { nodesOn } from "../../crd/walk.ts";
import type { Kubernetes } from "../../kube/versions.ts";

export interface SiteExpression extends CostedExpression {
  site: RuleSite;
}

export function locationOf({ root, path }: NodeSite): Location {
  const nodes = nodesOn(root, path);
  return path.reduce<Location>(
    (location, step, depth) => ({ node: nodes[depth + 1] ?? root, above: { location, step } }),
    { node: root, above: undefined },
  );
}

/** A rule's own expression and that of its message, as far as they compile. */
export function expressionsOf(site: RuleSite, kubernetes: Kubernetes): SiteExpression[] {
  const self = selfOf(site);
  return (["rule", "messageExpression"] as const).flatMap((which) => {
    const compiled =
      self && site.rule.written[which] ? compileExpression(site.rule.written, which, self, kubernetes) : undefined;
    if (!self || !compiled || compiled.error !== undefined) return [];
    const pointer = FieldPointer.at("", site.ruleAt.with(-1, which));
    return { site, which, pointer, checked: compiled.checked, self, location: locationOf(site) };
  });
}

/** The estimate for one evaluation, which is how the server counts a message. */
export function costOnce(expression: CostedExpression, kubernetes: Kubernetes, bounds?: Bounds): bigint {
  return costOf({ ...expression, which: "messageExpression" }, kubernetes, bounds);
}

export function formatCost(cost: bigint | number): string {
  return String(cost).replace(/\B(?=(\d{3})+$)/g, ",");
}
