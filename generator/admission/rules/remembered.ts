import { evaluateRules, type Run } from "./evaluate.ts";
import type { RuleTree } from "./tree.ts";

const LONGEST = 128;
const MOST_PER_NODE = 256;

/** What the rules of a node cost for each string that passed them all. */
const costs = /* @__PURE__ */ new WeakMap<RuleTree, Map<string, number>>();

/**
 * `evaluateRules`, but a short string that has passed a node's rules is not run through them again, since manifests
 * repeat their keys and names. It is still charged to the budget.
 */
export function evaluateUnlessPassed(subject: Parameters<typeof evaluateRules>[0], run: Run): void {
  const { value, stored, correlation, tree } = subject;
  const dependsOnMore = stored !== undefined || correlation !== undefined || run.onRule !== undefined;
  if (typeof value !== "string" || value.length > LONGEST || dependsOnMore) {
    evaluateRules(subject, run);
    return;
  }
  const passed = costs.get(tree) ?? new Map<string, number>();
  const cost = passed.get(value);
  if (cost !== undefined && cost < run.budget) {
    run.budget -= cost;
    return;
  }
  const { budget } = run;
  const causes = run.causes.length;
  evaluateRules(subject, run);
  if (run.causes.length > causes || passed.size >= MOST_PER_NODE) return;
  costs.set(tree, passed.set(value, budget - run.budget));
}
