import { type ParsedRule, ruleName, rulesOn } from "../../crd/rules.ts";
import { compatible, describe } from "../effects.ts";
import type { Check, NodePair, PartChange, Sides } from "../types.ts";
import { changedKeys, describeKeys, differInKeys, keyListChanges } from "./allow-lists.ts";
import { ruleEffect } from "./rule-effect.ts";

const KEY = "x-kubernetes-validations";
const WORDING = ["message", "messageExpression", "reason", "fieldPath"] as const;

type Pair = Sides<ParsedRule>;

const sameMeaning = ({ old, next }: Pair): boolean => old.meaning === next.meaning;
const sameWording = ({ old, next }: Pair): boolean => WORDING.every((key) => old.written[key] === next.written[key]);
const sameName = ({ old, next }: Pair): boolean =>
  old.written.message === next.written.message && old.written.messageExpression === next.written.messageExpression;

/** Pairs each rule with its predecessor, by the surest sign first. The order of the rules does not count. */
function pairRules(site: NodePair): { pairs: Pair[]; removed: ParsedRule[]; added: ParsedRule[] } {
  const [removed, added] = [new Set(rulesOn(site.old)), new Set(rulesOn(site.next))];
  const pairs: Pair[] = [];
  const signs = [
    (pair: Pair): boolean => sameMeaning(pair) && sameWording(pair),
    sameMeaning,
    (pair: Pair): boolean => sameName(pair) && differInKeys(site, pair),
    (pair: Pair): boolean =>
      sameName(pair) && Boolean(pair.next.written.message ?? pair.next.written.messageExpression),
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
  const isRepeat = (rule: ParsedRule, side: keyof Pair): boolean =>
    pairs.some((pair) => sameMeaning({ old: rule, next: pair[side] }) && sameMeaning(pair));
  return {
    pairs,
    removed: [...removed].filter((rule) => !isRepeat(rule, "old")),
    added: [...added].filter((rule) => !isRepeat(rule, "next")),
  };
}

function judged(site: NodePair, rule: ParsedRule, message: string): Omit<PartChange, "at"> {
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
    const reworded = WORDING.filter((key) => (old.written[key] || undefined) !== (next.written[key] || undefined));
    return reworded.map((key) => compatible(`${old.name}: ${describe(key, old.written[key], next.written[key])}`));
  }
  if (differInKeys(site, pair)) return keyListChanges(site, pair);
  const keys = describeKeys(changedKeys(pair));
  const origin = next.written.message ? "" : ` from ${ruleName({ rule: old.written.rule })}`;
  return [judged(site, next, `${next.name} changed${origin}${keys && ` (${keys})`}`)];
}

export const rules: Check<NodePair> = {
  name: "rules",
  keys: [KEY],
  run: (site) => {
    const { pairs, removed, added } = pairRules(site);
    const written = site.next.schema[KEY] ?? [];
    const changes = rulesOn(site.next).flatMap((rule) => {
      const pair = pairs.find(({ next }) => next === rule);
      const found = pair
        ? changed(site, pair)
        : added.includes(rule)
          ? [judged(site, rule, `${rule.name} was added`)]
          : [];
      return found.map((change) => ({ ...change, at: [KEY, written.indexOf(rule.written), "rule"] }));
    });
    return [...changes, ...removed.map((rule) => compatible(`${rule.name} was removed`, KEY))];
  },
};
