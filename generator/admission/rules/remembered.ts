import { evaluateRules, type Run } from "./evaluate.ts";

const LONGEST = 128;
const MOST_PER_NODE = 256;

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
  const { passed } = tree;
  const cost = passed.get(value);
  if (cost !== undefined && cost < run.budget) {
    run.budget -= cost;
    return;
  }
  const { budget } = run;
  const causes = run.causes.length;
  evaluateRules(subject, run);
  if (run.causes.length > causes || passed.size >= MOST_PER_NODE) return;
  passed.set(value, budget - run.budget);
}
