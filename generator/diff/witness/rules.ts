import type { Expr } from "../../cel/ast.ts";
import type { ValidationRule } from "../../schema/types.ts";
import { ruleExamples } from "../../synthesis/rule-search.ts";
import type { NodeSite, Witness } from "../types.ts";
import type { Blame } from "./trial.ts";

/** Rules go unchecked in an object that another change has broken, but the probe has seen this one fail. */
export function blameRule(rule: ValidationRule): Blame {
  return (refusal) => refusal.rule === rule || refusal.isNote === true;
}

/** Looks for a request that a rule of the new schema refuses. `aim` is what to make false: the rule, or a part of it. */
export function ruleWitness({ trial, next, path }: NodeSite, rule: ValidationRule, aim: Expr): Witness | undefined {
  for (const example of ruleExamples({ builder: trial.builder, node: next, path, rule, aim, passes: false })) {
    const witness = trial.judge(example, blameRule(rule));
    if (witness) return witness;
  }
  return undefined;
}
