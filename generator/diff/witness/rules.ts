import { literalValue } from "../../analysis/clues.ts";
import type { Expr } from "../../cel/ast.ts";
import type { Json } from "../../common/json.ts";
import type { ParsedRule } from "../../crd/rules.ts";
import { ruleExamples } from "../../synthesis/rule-search.ts";
import type { NodePair, Witness } from "../types.ts";
import type { Blame } from "./trial.ts";

/** Rules go unchecked in an object that another change has broken, but the probe has seen this one fail. */
export function blameRule(rule: ParsedRule): Blame {
  return (refusal) => refusal.rule === rule.written || refusal.isNote === true;
}

/** Looks for a request that a rule of the new schema refuses. `aim` is what to make false: the rule, or a part of it. */
export function ruleWitness({ trial, next, path }: NodePair, rule: ParsedRule, aim: Expr): Witness | undefined {
  for (const example of ruleExamples({ builder: trial.builder, node: next, path, rule, aim, passes: false })) {
    const witness = trial.judge(example, blameRule(rule));
    if (witness) return witness;
  }
  return undefined;
}

/** Tries an entry of a rule's list as the node's value or key, which costs the same however long the list is. */
export function listedWitness(
  { trial, path }: NodePair,
  rule: ParsedRule,
  entry: Expr,
  refuses: (pair: { self: Json }) => boolean,
): Witness | undefined {
  const [node, listed] = [trial.nodeAt(path), literalValue(entry)];
  if (listed === undefined) return undefined;
  const isKey = node.values !== undefined && typeof listed === "string";
  const self = isKey ? trial.builder.solver.samples.entry(node, listed) : listed;
  const isLikely = trial.builder.solver.isValid(node, self) && refuses({ self });
  return isLikely ? trial.judge(trial.builder.withValue(path, self), blameRule(rule)) : undefined;
}
