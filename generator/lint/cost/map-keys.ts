import { costOf } from "../../admission/crd/cost/estimate.ts";
import { ruleTypes } from "../../analysis/evaluation.ts";
import { ruleScope } from "../../analysis/reads.ts";
import { bodyScope, referenceOf, type Scope } from "../../analysis/references.ts";
import { type Expr, mapChildren } from "../../cel/ast.ts";
import { check } from "../../cel/check.ts";
import { printExpression } from "../../cel/print.ts";
import { ParsedRule } from "../../crd/rules.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { SiteExpression } from "./expressions.ts";

/** An expression as it is best written, and the line of a hint that tells how, if it was written otherwise. */
interface Respelt {
  expression: SiteExpression;
  advice: string[];
}

/** With `m["key"]` for each `m.key`. `changed` gets the new text of each, by the old. */
function indexed(expr: Expr, scope: Scope, changed: Map<string, string>): Expr {
  const inner = expr.kind === "macro" ? bodyScope(expr, scope) : scope;
  const copy = mapChildren(expr, (child) =>
    indexed(child, expr.kind === "macro" && child === expr.target ? scope : inner, changed),
  );
  if (copy.kind !== "select" || !referenceOf(copy.operand, scope)?.node.values) return copy;
  const { offset, operand, field, optional } = copy;
  const index: Expr = { kind: "literal", offset, type: "string", value: field };
  const result: Expr = { kind: "index", offset, operand, index, optional };
  changed.set(printExpression(expr), printExpression(result));
  return result;
}

/** The server finds no size for a map's value that is read like a field, whatever the bounds. */
export function withKeysIndexed(given: SiteExpression, kubernetes: Kubernetes): Respelt {
  const asItIs = { expression: given, advice: [] };
  const { site, which, self } = given;
  const { written } = site.rule;
  const { expr } = new ParsedRule({ rule: written[which] ?? "" });
  const changed = new Map<string, string>();
  const respelt = expr && indexed(expr, ruleScope(written, site.node, site.path.length === 0), changed);
  if (!respelt || changed.size === 0) return asItIs;
  const checked = check({ ok: true, source: "", expr: respelt, kubernetes }, ruleTypes(written, self));
  if (!checked.ok) return asItIs;
  const expression = { ...given, checked };
  if (costOf(expression, kubernetes) >= costOf(given, kubernetes)) return asItIs;
  const cures = Array.from(changed, ([old, next]) => `${next} for ${old}`).join(" and ");
  return { expression, advice: [`write ${cures}: the server knows no size for a map's value that is read with a dot`] };
}
