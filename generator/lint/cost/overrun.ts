import { judgeValue } from "../../admission/index.ts";
import { OBJECT_BUDGET } from "../../admission/rules/run.ts";
import { Evaluator, ruleVariables } from "../../analysis/evaluation.ts";
import { readsOf } from "../../analysis/reads.ts";
import type { Reference } from "../../analysis/references.ts";
import { nodesOn } from "../../analysis/visibility.ts";
import { CelError } from "../../cel/values.ts";
import type { Structural } from "../../schema/structural.ts";
import { Solver } from "../../synthesis/solver.ts";
import { CALL_LIMIT, type SiteExpression } from "./expressions.ts";
import { LargeValue, MAX_OBJECT_BYTES } from "./large-values.ts";

/** A measured cost that the server would not pay while it judges an object. */
export interface Overrun {
  cost: number;
  limit: number;
  /** How many evaluations it takes. */
  times: number;
}

/** Far enough beyond the limit to see whether a rule that installs holds. */
const MEASURING_LIMIT = 3 * OBJECT_BUDGET;

function nodesOf(reference: Reference | undefined): Structural[] {
  return reference ? [reference.node, ...nodesOf(reference.parent)] : [];
}

/** Runs a rule on values of these sizes, and tells of one that is valid but for its cost. */
export function findOverrun(
  { site, self }: SiteExpression,
  sizes: ReadonlyMap<Structural, number>,
  minor: number,
): Overrun | undefined {
  const { rule, expr, node, root, path } = site;
  const options = { kubernetes: `1.${minor}`, isRoot: path.length === 0 };
  const [solver, evaluator] = [new Solver(options), new Evaluator(minor)];
  const fields = new Set(readsOf(rule, node, options.isRoot).flatMap(({ reference }) => nodesOf(reference)));
  const above = nodesOn(root, path).slice(0, -1);
  const allowed = above.reduce((product, holder) => product * (sizes.get(holder) ?? 1), 1);
  for (const hasLongText of [false, true]) {
    const builder = new LargeValue(solver, { sizes, fields, hasLongText });
    const value = builder.of(self.node);
    const run = evaluator.evaluate(expr, ruleVariables(rule, self, value, value), MEASURING_LIMIT);
    const times = run.cost > CALL_LIMIT ? 1 : Math.min(allowed, Math.floor(MAX_OBJECT_BYTES / builder.bytes));
    const overrun = { cost: run.cost * times, limit: times === 1 ? CALL_LIMIT : OBJECT_BUDGET, times };
    const mayHold = run.value === true || (run.value instanceof CelError && run.cost > MEASURING_LIMIT);
    if (!mayHold || overrun.cost <= overrun.limit) continue;
    const causes = judgeValue(node.schema, value, options);
    if (causes.every(({ message }) => /cost (limit|budget)/.test(message))) return overrun;
  }
  return undefined;
}
