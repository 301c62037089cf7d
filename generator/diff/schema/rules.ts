import { type Expr, mapChildren, walkExpr } from "../../cel/ast.ts";
import { isMembership } from "../../cel/membership.ts";
import { printExpression } from "../../cel/print.ts";
import { groupBy } from "../../common/group.ts";
import { type ParsedRule, ruleName, rulesOn } from "../../crd/rules.ts";
import { compatible, describe, loosening, suspected } from "../effects.ts";
import { isWithinLimit } from "../proof/cost.ts";
import { type NodePair, pairAt } from "../site.ts";
import type { Check, PartChange, Sides } from "../types.ts";
import { overrunWitness, ruleWitness } from "../witness/rules.ts";
import { changedKeys, describeKeys, differInKeys, keyListChanges } from "./allow-lists.ts";
import { ruleEffect } from "./rule-effect.ts";

const KEY = "x-kubernetes-validations";
const WORDING = ["message", "messageExpression", "reason", "fieldPath"] as const;

type Pair = Sides<ParsedRule>;

const sameMeaning = ({ old, next }: Pair): boolean => old.meaning === next.meaning;
const nameOf = ({ written }: ParsedRule): string => JSON.stringify([written.message, written.messageExpression]);
const wordingOf = ({ written }: ParsedRule): string => JSON.stringify(WORDING.map((key) => written[key]));

/** Rules are a pair if they have the same key, and pass the test. */
interface Sign {
  keyOf(rule: ParsedRule): string;
  test?(pair: Pair): boolean;
}

/** Pairs each rule with its predecessor, by the surest sign first. The order of the rules does not count. */
function pairRules(
  site: NodePair,
  rules: Sides<readonly ParsedRule[]>,
): { pairs: Map<ParsedRule, ParsedRule>; removed: ParsedRule[]; added: Set<ParsedRule> } {
  const [removed, added] = [new Set(rules.old), new Set(rules.next)];
  const pairs = new Map<ParsedRule, ParsedRule>();
  const inKeys = (pair: Pair): boolean => differInKeys(site, pair);
  const signs: Sign[] = [
    { keyOf: (rule) => rule.meaning + wordingOf(rule) },
    { keyOf: ({ meaning }) => meaning },
    { keyOf: (rule) => nameOf(rule) + frameOf(rule), test: inKeys },
    { keyOf: nameOf, test: ({ next }) => Boolean(next.written.message ?? next.written.messageExpression) },
    { keyOf: frameOf, test: inKeys },
    { keyOf: frameOf, test: ({ old, next }) => nameOf(old) === nameOf(next) },
    { keyOf: nameOf },
  ];
  for (const { keyOf, test = () => true } of signs) {
    const candidates = groupBy(added.size > 0 ? removed : [], keyOf);
    for (const next of candidates.size > 0 ? added : []) {
      const old = candidates.get(keyOf(next))?.find((one) => removed.has(one) && test({ old: one, next }));
      if (!old) continue;
      pairs.set(next, old);
      removed.delete(old);
      added.delete(next);
    }
  }
  const kept = new Set([...pairs].flatMap(([next, old]) => (sameMeaning({ old, next }) ? next.meaning : [])));
  const isNoRepeat = ({ meaning }: ParsedRule): boolean => !kept.has(meaning);
  return { pairs, removed: [...removed].filter(isNoRepeat), added: new Set([...added].filter(isNoRepeat)) };
}

/** The fields that a rule names, which a change to its lists leaves as they are. */
function frameOf({ canonical }: ParsedRule): string {
  const names = new Set<string>();
  if (canonical) walkExpr(canonical, (expr) => "field" in expr && names.add(expr.field));
  return [...names].sort().join();
}

function judged(site: NodePair, rule: ParsedRule, message: string, predecessor?: ParsedRule): Omit<PartChange, "at"> {
  const { isCostly, ...outcome } = ruleEffect(site, rule, { predecessor });
  const ending = {
    breaking: isCostly ? ", and a large valid value takes it past its cost limit" : "",
    compatible: ", and refuses nothing that was accepted",
    unknown: isCostly
      ? "; it holds of all that was accepted, but a large value may take it past its cost limit"
      : "; no object was found that this breaks, nor a proof that there is none",
  };
  return { ...outcome, message: message + ending[outcome.effect] };
}

/** A rule in the order in which it is evaluated. That of a list of keys costs nothing. */
function stepsOf(expr: Expr): string {
  const bare = (part: Expr): Expr => (isMembership(part) ? part.left : mapChildren(part, bare));
  return printExpression(bare(expr));
}

/** Whether a rule has only lost terms of an `&&`, or has become one that is true of anything. */
function dropsTerms({ old, next }: Pair): boolean {
  const termsOf = (expr: Expr | undefined, operator: string): string[] =>
    (expr?.kind === "logic" && expr.operator === operator ? expr.terms : expr ? [expr] : []).map((term) =>
      printExpression(term),
    );
  const before = termsOf(old.canonical, "&&");
  return (
    termsOf(next.canonical, "||").includes("true") ||
    termsOf(next.canonical, "&&").every((term) => before.includes(term))
  );
}

/** Whether the new schema lets something through that a rule of the old one refused. */
function isWeakened(site: NodePair, pair: Pair): boolean {
  const { old } = pair;
  if (site.premises.next.proves(site.path, old)) return false;
  if (dropsTerms(pair)) return true;
  const undone = pairAt(site.undone(), site.path);
  return Boolean(undone && old.canonical && ruleWitness(undone, old, old.canonical));
}

function changed(site: NodePair, pair: Pair): Omit<PartChange, "at">[] {
  const { old, next } = pair;
  if (sameMeaning(pair)) {
    const reworded = WORDING.filter((key) => (old.written[key] || undefined) !== (next.written[key] || undefined));
    const changes = reworded.map((key) =>
      compatible(`${old.name}: ${describe(key, old.written[key], next.written[key])}`),
    );
    const isReordered =
      old.expr && next.expr && old.written.rule !== next.written.rule && stepsOf(old.expr) !== stepsOf(next.expr);
    const evidence = isReordered && !isWithinLimit(site, next) ? overrunWitness(site, next) : undefined;
    const message = `${next.name} has its terms in another order, and a large valid value now takes it past its cost limit`;
    return evidence ? [...changes, suspected(evidence, message)] : changes;
  }
  if (differInKeys(site, pair)) return keyListChanges(site, pair);
  const keys = describeKeys(changedKeys(pair));
  const origin = next.written.message ? "" : ` from ${ruleName({ rule: old.written.rule })}`;
  const change = judged(site, next, `${next.name} changed${origin}${keys && ` (${keys})`}`, old);
  return [change.effect === "compatible" && isWeakened(site, pair) ? { ...change, loosened: true } : change];
}

/** A rule is gone, which loosens the schema unless something else now asks the same. */
function dropped(site: NodePair, rule: ParsedRule, how: string): PartChange {
  return (site.premises.next.proves(site.path, rule) ? compatible : loosening)(`${rule.name} ${how}`, KEY);
}

/** Compares the rules that run. One that the server never reaches refuses nothing, and proves nothing. */
export const rules: Check<NodePair> = {
  name: "rules",
  keys: [KEY],
  run: (site) => {
    const { premises, path } = site;
    const running = { old: premises.old.rulesAt(path), next: premises.next.rulesAt(path) };
    const { pairs, removed, added } = pairRules(site, running);
    const [before, after] = [site.old, site.next].map((node) => new Set(rulesOn(node).map(({ meaning }) => meaning)));
    const written = site.next.schema[KEY] ?? [];
    const changesTo = (rule: ParsedRule): Omit<PartChange, "at">[] => {
      const [old, isNew] = [pairs.get(rule), !before?.has(rule.meaning)];
      if (old) return changed(site, { old, next: rule });
      if (added.has(rule)) return [judged(site, rule, `${rule.name} ${isNew ? "was added" : "now runs"}`)];
      return isNew && running.next.length === 0 ? [compatible(`${rule.name} was added, but never runs`)] : [];
    };
    const idle = running.old.length === 0 ? rulesOn(site.old).filter(({ meaning }) => !after?.has(meaning)) : [];
    return [
      ...rulesOn(site.next).flatMap((rule) =>
        changesTo(rule).map((change) => ({ ...change, at: [KEY, written.indexOf(rule.written), "rule"] })),
      ),
      ...removed.map((rule) => dropped(site, rule, after?.has(rule.meaning) ? "no longer runs" : "was removed")),
      ...idle.map((rule) => compatible(`${rule.name}, which never ran, was removed`, KEY)),
    ];
  },
};
