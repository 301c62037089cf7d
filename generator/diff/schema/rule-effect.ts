import { canonicalExpression } from "../../analysis/canonical.ts";
import { entails } from "../../analysis/entailment.ts";
import type { Scopes } from "../../analysis/formula.ts";
import { ruleScope, usesOldSelf } from "../../analysis/reads.ts";
import type { Expr } from "../../cel/ast.ts";
import { printExpression } from "../../cel/print.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { ruleRefuses } from "../../synthesis/rule-search.ts";
import type { NodePair, PartChange } from "../types.ts";
import { ruleLanguage, valuesOutside } from "../witness/languages.ts";
import { blameRule, ruleWitness } from "../witness/rules.ts";
import { finiteValues, takesOtherTypes } from "../witness/values.ts";

export function scopesOf({ old, next, path }: NodePair, rule: ValidationRule): Scopes {
  return { old: ruleScope(rule, old, path.length === 0), next: ruleScope(rule, next, path.length === 0) };
}

/** A transition rule says nothing of a create, and `optionalOldSelf` changes what `oldSelf` is. */
function runsWhenever(premise: ValidationRule, rule: ValidationRule): boolean {
  return (
    !usesOldSelf(premise) || (usesOldSelf(rule) && Boolean(premise.optionalOldSelf) === Boolean(rule.optionalOldSelf))
  );
}

/** Whether a rule is proved, by its form, to hold wherever the old node and its rules did. */
export function followsFromOld(site: NodePair, rule: ValidationRule): boolean {
  const goal = canonicalExpression(rule);
  const premises = site.old.rules
    .filter((premise) => runsWhenever(premise, rule))
    .flatMap((premise) => canonicalExpression(premise) ?? []);
  return goal !== undefined && entails(premises, goal, scopesOf(site, rule));
}

function holdsForEveryValue(site: NodePair, rule: ValidationRule): boolean {
  const values = finiteValues(site.trial.nodeAt(site.path))?.filter((value) =>
    site.trial.builder.solver.isValid(site.old, value),
  );
  if (!values || usesOldSelf(rule)) return false;
  const refuses = ruleRefuses({ rule, node: site.next, path: site.path }, site.options);
  return !values.some((self) => refuses({ self }));
}

/** What a rule of the new schema does to objects of the old. `part` narrows the question to one change in the rule. */
export function ruleEffect(site: NodePair, rule: ValidationRule, part?: Expr): Pick<PartChange, "effect" | "evidence"> {
  const asked = part ? { ...rule, rule: printExpression(part) } : rule;
  const aim = canonicalExpression(asked);
  if (!aim) return { effect: "unknown" };
  if (followsFromOld(site, asked) || holdsForEveryValue(site, asked)) return { effect: "compatible" };
  const found = ruleWitness(site, rule, aim);
  const outside = found || site.old.type !== site.next.type ? [] : valuesOutside(site, ruleLanguage(site.next, aim));
  if (outside === "none")
    return { effect: takesOtherTypes(site.old) && site.old.rules.length === 0 ? "unknown" : "compatible" };
  const refuses = ruleRefuses({ rule, node: site.next, path: site.path }, site.options);
  const evidence =
    found ??
    site.trial.withValues(
      site.path,
      outside.filter((self) => refuses({ self })),
      blameRule(rule),
    );
  return { effect: evidence ? "breaking" : "unknown", evidence };
}
