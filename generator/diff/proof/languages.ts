import { keysAccepted, Language, patternLanguage, stringsAccepted } from "../../analysis/automata/index.ts";
import type { Expr } from "../../cel/ast.ts";
import type { Json } from "../../common/json.ts";
import type { ParsedRule } from "../../crd/rules.ts";
import type { Structural } from "../../crd/structural.ts";
import { isTypedFormat, structuralAt } from "../../crd/walk.ts";
import type { NodePair } from "../site.ts";

const DATE_LENGTH = "2000-01-01".length;

/** The strings, or for a map the keys, that a rule on a node accepts, if that is decidable. */
export function ruleLanguage(node: Structural, expr: Expr | undefined): Language | undefined {
  if (!expr) return undefined;
  if (node.type === "string") return isTypedFormat(node.format) ? undefined : stringsAccepted(expr);
  return node.values && node.properties.size === 0 ? keysAccepted(expr) : undefined;
}

/** Sets that each hold all that a node accepts, the cheapest first. */
function* limitsOf(node: Structural, rules: readonly ParsedRule[] = []): Generator<Language | undefined> {
  for (const rule of rules) if (!rule.usesOldSelf) yield ruleLanguage(node, rule.expr);
  if (node.type === "object") return;
  if (node.type === "string" && node.format === "date") yield Language.sized(DATE_LENGTH, DATE_LENGTH);
  if (node.pattern) yield patternLanguage(node.pattern);
  if (node.minLength) yield Language.sized(Number(node.minLength));
  if (node.maxLength !== undefined) yield Language.sized(0, Number(node.maxLength));
  for (const part of node.allOf) yield* limitsOf(part);
}

/** Values that the old node may accept though they lie outside a language; "none" if it is proved that there are none. */
export function valuesOutside(
  { old, path, premises, trial }: NodePair,
  accepted: Language | undefined,
): Json[] | "none" {
  let outside = accepted?.complement();
  if (!outside?.isKnown) return [];
  // The builder's node also has what the server asks of a name.
  const node = structuralAt(trial.builder.root, path) ?? old;
  for (const limit of limitsOf(node, premises.old.rulesAt(path))) {
    const narrowed: Language | undefined = limit && outside.intersect(limit);
    if (narrowed?.isKnown) outside = narrowed;
    if (outside.isEmpty()) return "none";
  }
  const example = outside.example();
  if (example === undefined) return "none";
  return [old.type === "object" ? trial.builder.solver.samples.entry(old, example) : example];
}
