import { entails } from "../../analysis/entailment.ts";
import { type KeyChange, keyChanges, leadsOn, singlingOut, tightens, withKeys } from "../../analysis/key-lists.ts";
import { canonical } from "../../cel/canonical.ts";
import { printExpression } from "../../cel/print.ts";
import { groupBy } from "../../common/group.ts";
import { type ParsedRule, rulesOn } from "../../crd/rules.ts";
import { ruleRefuses } from "../../synthesis/rule-search.ts";
import { suspected } from "../effects.ts";
import { isWithinLimit } from "../proof/cost.ts";
import type { NodePair } from "../site.ts";
import type { PartChange, Sides } from "../types.ts";
import { listedWitness, oddWitness, overrunWitness } from "../witness/rules.ts";
import { ruleEffect } from "./rule-effect.ts";

const VERBS = {
  allow: { added: "now allows", removed: "no longer allows" },
  deny: { added: "now refuses", removed: "no longer refuses" },
  mixed: { added: "now lists", removed: "no longer lists" },
};

export function changedKeys({ old, next }: Sides<ParsedRule>): KeyChange[] {
  const [before, after] = [old.canonical, next.canonical];
  return before && after ? keyChanges(before, after) : [];
}

/** `now allows "a", "b"; no longer allows "c"` */
export function describeKeys(changes: readonly KeyChange[]): string {
  const byVerb = groupBy(changes, ({ role, isAdded }) => VERBS[role][isAdded ? "added" : "removed"]);
  const phrases = Array.from(
    byVerb,
    ([verb, group]) => `${verb} ${group.map(({ key }) => printExpression(key)).join(", ")}`,
  );
  return phrases.join("; ");
}

/** Whether two rules differ in the keys of their lists and in nothing else. */
export function differInKeys(site: NodePair, rules: Sides<ParsedRule>): boolean {
  const changes = changedKeys(rules);
  const [old, next] = [rules.old.canonical, rules.next.canonical];
  if (!old || !next || changes.length === 0 || changes.some(({ role }) => role === "mixed")) return false;
  if (Boolean(rules.old.written.optionalOldSelf) !== Boolean(rules.next.written.optionalOldSelf)) return false;
  // Each, made as strict as the other for every key, must come out the same.
  const undone = changes
    .filter((change) => !tightens(change))
    .map((change) => ({ ...change, isAdded: !change.isAdded }));
  const [a, b] = [canonical(withKeys(old, changes.filter(tightens))), canonical(withKeys(next, undone))];
  if (printExpression(a) === printExpression(b)) return true;
  const scopes = site.premises.old.scopesAt(site.path, rules.next);
  return entails([a], b, scopes) && entails([b], a, scopes);
}

/** A key that is let through refuses nothing by itself, but may lead on to a term that fails or costs too much. */
function loosenedKeys(
  site: NodePair,
  { old, next }: Sides<ParsedRule>,
  changes: readonly KeyChange[],
  message: string,
): Omit<PartChange, "at"> {
  const { premises, path } = site;
  const mayLeadOn = (wasAccepted: boolean): boolean =>
    [old, next].some(({ canonical: expr }) => expr && leadsOn(expr, changes, wasAccepted));
  if (mayLeadOn(true) && !isWithinLimit(site, next))
    return suspected(overrunWitness(site, next), `${message}, and a large value may then take it past its cost limit`);
  // A stored value that the rule was false of passed by ratcheting, as one on which it ends in an error does not.
  const wasMet = old.usesOldSelf || rulesOn(premises.old.nodeAt(path)).some(({ meaning }) => meaning === old.meaning);
  return wasMet || !mayLeadOn(false) || premises.old.isTotal(path, next)
    ? { effect: "compatible", message }
    : suspected(oddWitness(site, next), `${message}, and may then end in an error on a stored object`);
}

/** A change for each key that is no longer let through, with a witness of its own, and one for all those that now are. */
export function keyListChanges(site: NodePair, rules: Sides<ParsedRule>): Omit<PartChange, "at">[] {
  const changes = changedKeys(rules);
  const sentence = (some: KeyChange[]): string => `${rules.next.name} ${describeKeys(some)}`;
  const refuses = ruleRefuses({ rule: rules.next, node: site.next, path: site.path }, site.options);
  const alone = changes.filter(tightens).map((change) => {
    const listing = (change.isAdded ? rules.next : rules.old).canonical;
    const evidence = listedWitness(site, rules.next, change.key, refuses);
    const outcome = evidence
      ? { effect: "breaking" as const, evidence }
      : ruleEffect(site, rules.next, { part: listing && singlingOut(listing, change), predecessor: rules.old });
    return {
      ...outcome,
      ...(outcome.effect !== "compatible" && { key: printExpression(change.key) }),
      message: sentence([change]) + (outcome.effect === "compatible" ? " by name, which changes no verdict" : ""),
    };
  });
  // A key that is harmless by itself may be needed once another is gone too, or as the one item that `exists` finds.
  const strict = changes.filter(tightens);
  const mayCombine = strict.length > 0 && alone.every(({ effect }) => effect === "compatible");
  const joint = mayCombine
    ? ruleEffect(site, rules.next, { part: rules.next.canonical, predecessor: rules.old })
    : undefined;
  const tightened = joint && joint.effect !== "compatible" ? [{ ...joint, message: sentence(strict) }] : alone;
  const loosened = changes.filter((change) => !tightens(change));
  return loosened.length > 0 ? [...tightened, loosenedKeys(site, rules, loosened, sentence(loosened))] : tightened;
}
