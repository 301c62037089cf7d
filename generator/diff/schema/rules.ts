import { meaningOf } from "../../analysis/canonical.ts";
import { ruleName } from "../../analysis/rule-name.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { compatible, describe } from "../effects.ts";
import type { Check, NodePair, PartChange, Sides } from "../types.ts";
import { changedKeys, describeKeys, differInKeys, keyListChanges } from "./allow-lists.ts";
import { ruleEffect } from "./rule-effect.ts";

const KEY = "x-kubernetes-validations";
const WORDING = ["message", "messageExpression", "reason", "fieldPath"] as const;

type Pair = Sides<ValidationRule>;

const sameMeaning = ({ old, next }: Pair): boolean => meaningOf(old) === meaningOf(next);
const sameWording = ({ old, next }: Pair): boolean => WORDING.every((key) => old[key] === next[key]);
const sameName = ({ old, next }: Pair): boolean =>
  old.message === next.message && old.messageExpression === next.messageExpression;

/** Pairs each rule with its predecessor, by the surest sign first. The order of the rules does not count. */
function pairRules(site: NodePair): { pairs: Pair[]; removed: ValidationRule[]; added: ValidationRule[] } {
  const [removed, added] = [new Set(site.old.rules), new Set(site.next.rules)];
  const pairs: Pair[] = [];
  const signs = [
    (pair: Pair): boolean => sameMeaning(pair) && sameWording(pair),
    sameMeaning,
    (pair: Pair): boolean => sameName(pair) && differInKeys(site, pair),
    (pair: Pair): boolean => sameName(pair) && Boolean(pair.next.message ?? pair.next.messageExpression),
    (pair: Pair): boolean => differInKeys(site, pair),
    sameName,
  ];
  for (const isPair of signs) {
    for (const next of added) {
      const old = [...removed].find((candidate) => isPair({ old: candidate, next }));
      if (!old) continue;
      pairs.push({ old, next });
      removed.delete(old);
      added.delete(next);
    }
  }
  const isRepeat = (rule: ValidationRule, side: keyof Pair): boolean =>
    pairs.some((pair) => sameMeaning({ old: rule, next: pair[side] }) && sameMeaning(pair));
  return {
    pairs,
    removed: [...removed].filter((rule) => !isRepeat(rule, "old")),
    added: [...added].filter((rule) => !isRepeat(rule, "next")),
  };
}

function judged(site: NodePair, rule: ValidationRule, message: string): Omit<PartChange, "at"> {
  const outcome = ruleEffect(site, rule);
  const ending = {
    breaking: "",
    compatible: ", and refuses nothing that was accepted",
    unknown: "; no object was found that this breaks, nor a proof that there is none",
  };
  return { ...outcome, message: message + ending[outcome.effect] };
}

function changed(site: NodePair, pair: Pair): Omit<PartChange, "at">[] {
  const { old, next } = pair;
  if (sameMeaning(pair)) {
    const reworded = WORDING.filter((key) => (old[key] || undefined) !== (next[key] || undefined));
    return reworded.map((key) => compatible(`${ruleName(old)}: ${describe(key, old[key], next[key])}`));
  }
  if (differInKeys(site, pair)) return keyListChanges(site, pair);
  const keys = describeKeys(changedKeys(pair));
  const origin = next.message ? "" : ` from ${ruleName({ rule: old.rule })}`;
  return [judged(site, next, `${ruleName(next)} changed${origin}${keys && ` (${keys})`}`)];
}

export const rules: Check<NodePair> = {
  name: "rules",
  keys: [KEY],
  run: (site) => {
    const { pairs, removed, added } = pairRules(site);
    const written = site.next.schema[KEY] ?? [];
    const changes = site.next.rules.flatMap((rule) => {
      const pair = pairs.find(({ next }) => next === rule);
      const found = pair
        ? changed(site, pair)
        : added.includes(rule)
          ? [judged(site, rule, `${ruleName(rule)} was added`)]
          : [];
      return found.map((change) => ({ ...change, at: [KEY, written.indexOf(rule), "rule"] }));
    });
    return [...changes, ...removed.map((rule) => compatible(`${ruleName(rule)} was removed`, KEY))];
  },
};
