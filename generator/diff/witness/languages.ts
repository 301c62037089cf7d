import { keysAccepted, Language, patternLanguage, stringsAccepted } from "../../analysis/automata/index.ts";
import type { Expr } from "../../cel/ast.ts";
import type { Json } from "../../common/json.ts";
import { rulesOn } from "../../crd/rules.ts";
import type { Structural } from "../../crd/structural.ts";
import { isTypedFormat } from "../../crd/walk.ts";
import type { NodePair } from "../types.ts";

/** The strings, or for a map the keys, that a rule on a node accepts, if that is decidable. */
export function ruleLanguage(node: Structural, expr: Expr | undefined): Language | undefined {
  if (!expr) return undefined;
  if (node.type === "string") return isTypedFormat(node.format) ? undefined : stringsAccepted(expr);
  return node.values && node.properties.size === 0 ? keysAccepted(expr) : undefined;
}

/** Sets that each hold all that a node accepts, the cheapest first. */
function* limitsOf(node: Structural): Generator<Language | undefined> {
  for (const rule of rulesOn(node)) if (!rule.usesOldSelf) yield ruleLanguage(node, rule.expr);
  if (node.type === "object") return;
  if (node.pattern) yield patternLanguage(node.pattern);
  if (node.minLength) yield Language.sized(Number(node.minLength));
  if (node.maxLength !== undefined) yield Language.sized(0, Number(node.maxLength));
}

/** Values that the old node may accept though they lie outside a language; "none" if it is proved that there are none. */
export function valuesOutside({ old, trial }: NodePair, accepted: Language | undefined): Json[] | "none" {
  let outside = accepted?.complement();
  if (!outside?.isKnown) return [];
  for (const limit of limitsOf(old)) {
    const narrowed: Language | undefined = limit && outside.intersect(limit);
    if (narrowed?.isKnown) outside = narrowed;
    if (outside.isEmpty()) return "none";
  }
  const example = outside.example();
  if (example === undefined) return "none";
  return [old.type === "object" ? trial.builder.solver.samples.entry(old, example) : example];
}
