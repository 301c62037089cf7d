import { entails } from "../../analysis/entailment.ts";
import type { Scopes } from "../../analysis/formula.ts";
import { ruleScope } from "../../analysis/reads.ts";
import type { Expr } from "../../cel/ast.ts";
import { type ParsedRule, rulesOn } from "../../crd/rules.ts";
import { ruleRefuses } from "../../synthesis/rule-search.ts";
import type { NodePair, PartChange } from "../types.ts";
import { ruleLanguage, valuesOutside } from "../witness/languages.ts";
import { blameRule, ruleWitness } from "../witness/rules.ts";
import { finiteValues, takesOtherTypes } from "../witness/values.ts";

export function scopesOf({ old, next, path }: NodePair, rule: ParsedRule): Scopes {
  return {
    old: ruleScope(rule.written, old, path.length === 0),
    next: ruleScope(rule.written, next, path.length === 0),
  };
}

/** A transition rule says nothing of a create, and `optionalOldSelf` changes what `oldSelf` is. */
function runsWhenever(premise: ParsedRule, rule: ParsedRule): boolean {
  return (
    !premise.usesOldSelf ||
    (rule.usesOldSelf && Boolean(premise.written.optionalOldSelf) === Boolean(rule.written.optionalOldSelf))
  );
}

/** Whether a rule is proved, by its form, to hold wherever the old node and its rules did. */
export function followsFromOld(site: NodePair, rule: ParsedRule): boolean {
  const goal = rule.canonical;
  const premises = rulesOn(site.old)
    .filter((premise) => runsWhenever(premise, rule))
    .flatMap((premise) => premise.canonical ?? []);
  return goal !== undefined && entails(premises, goal, scopesOf(site, rule));
}

function holdsForEveryValue(site: NodePair, rule: ParsedRule): boolean {
  const values = finiteValues(site.trial.nodeAt(site.path))?.filter((value) =>
    site.trial.builder.solver.isValid(site.old, value),
  );
  if (!values || rule.usesOldSelf) return false;
  const refuses = ruleRefuses({ rule, node: site.next, path: site.path }, site.options);
  return !values.some((self) => refuses({ self }));
}

/** What a rule of the new schema does to objects of the old. `part` narrows the question to one change in the rule. */
export function ruleEffect(site: NodePair, rule: ParsedRule, part?: Expr): Pick<PartChange, "effect" | "evidence"> {
  const asked = part ? rule.withExpression(part) : rule;
  const aim = asked.canonical;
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
