import type { Expr } from "../../cel/ast.ts";
import type { ParsedRule } from "../../crd/rules.ts";
import { ruleRefuses } from "../../synthesis/rule-search.ts";
import { isWithinLimit, replacesAsDear } from "../proof/cost.ts";
import { finiteValues } from "../proof/finite.ts";
import { ruleLanguage, valuesOutside } from "../proof/languages.ts";
import type { NodePair } from "../site.ts";
import type { PartChange } from "../types.ts";
import { blameRule, oddWitness, overrunWitness, ruleWitness } from "../witness/rules.ts";

interface RuleEffect extends Pick<PartChange, "effect" | "evidence"> {
  /** The rule is true of every old value, and only its cost is at fault, or in doubt. */
  isCostly?: boolean;
}

function holdsForEveryValue(site: NodePair, rule: ParsedRule): boolean {
  const values = rule.usesOldSelf ? undefined : finiteValues(site, site.premises.old.nodeAt(site.path));
  if (!values) return false;
  const refuses = ruleRefuses({ rule, node: site.next, path: site.path }, site.options);
  return !values.some((self) => refuses({ self }));
}

function costEffect(site: NodePair, rule: ParsedRule): RuleEffect {
  if (isWithinLimit(site, rule)) return { effect: "compatible" };
  const evidence = overrunWitness(site, rule);
  if (!evidence && replacesAsDear(site, rule)) return { effect: "compatible" };
  return { effect: evidence ? "breaking" : "unknown", evidence, isCostly: true };
}

/**
 * What a rule of the new schema does to objects of the old. `part` narrows the question to one entry of a list in the
 * rule, which leaves its cost as it was.
 */
export function ruleEffect(
  site: NodePair,
  rule: ParsedRule,
  { part, predecessor }: { part?: Expr | undefined; predecessor?: ParsedRule | undefined } = {},
): RuleEffect {
  const { old, next, path, premises } = site;
  const asked = part ? rule.withExpression(part) : rule;
  const aim = asked.canonical;
  if (!aim) return { effect: "unknown" };
  const proved = (): RuleEffect => (part ? { effect: "compatible" } : costEffect(site, rule));
  if (premises.old.proves(path, asked, { hint: predecessor }) || holdsForEveryValue(site, asked)) return proved();
  const found = ruleWitness(site, rule, aim);
  const isTypedAlike = old.type === next.type && premises.old.nodeAt(path).type === next.type;
  const outside = found || !isTypedAlike || rule.usesOldSelf ? [] : valuesOutside(site, ruleLanguage(next, aim));
  if (outside === "none") return proved();
  const refuses = ruleRefuses({ rule, node: next, path }, site.options);
  const failing = outside.filter((self) => refuses({ self }));
  const evidence =
    found ?? site.trial.withValues(path, failing, blameRule(rule)) ?? (part ? undefined : oddWitness(site, rule));
  return { effect: evidence ? "breaking" : "unknown", evidence };
}
