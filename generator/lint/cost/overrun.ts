import { judgeValue } from "../../admission/index.ts";
import { OBJECT_BUDGET } from "../../admission/rules/run.ts";
import { Evaluator, ruleVariables } from "../../analysis/evaluation.ts";
import { readsOf } from "../../analysis/reads.ts";
import { nodesOf } from "../../analysis/references.ts";
import { CALL_LIMIT } from "../../cel/plan.ts";
import type { Structural } from "../../crd/structural.ts";
import { nodesOn } from "../../crd/walk.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { LargeValue, MAX_OBJECT_BYTES } from "../../synthesis/large-values.ts";
import { Solver } from "../../synthesis/solver.ts";
import type { SiteExpression } from "./expressions.ts";

/** A value for which the server stops running rules. */
interface Overrun {
  /** That of one evaluation, or of all an object's. */
  limit: number;
  /** Of the JSON that it takes. */
  bytes: number;
}

/** Runs a rule on values of these sizes, and tells of one that is valid but for its cost. */
export function findOverrun(
  { site, self }: SiteExpression,
  sizes: ReadonlyMap<Structural, number>,
  kubernetes: Kubernetes,
): Overrun | undefined {
  const { rule, expr, node, root, path } = site;
  const options = { kubernetes, isRoot: path.length === 0 };
  const [solver, evaluator] = [new Solver(options), new Evaluator(kubernetes)];
  const fields = new Set(readsOf(rule, node, options.isRoot).flatMap(({ reference }) => nodesOf(reference)));
  const above = nodesOn(root, path).slice(0, -1);
  const allowed = above.reduce((product, holder) => product * (sizes.get(holder) ?? 1), 1);
  for (const hasLongText of [false, true]) {
    const builder = new LargeValue(solver, { sizes, fields, hasLongText });
    const value = builder.of(self.node);
    const { value: result, cost } = evaluator.evaluate(
      expr,
      ruleVariables(rule.written, self, kubernetes, value, value),
    );
    const times = Math.min(allowed, Math.floor(MAX_OBJECT_BYTES / builder.bytes));
    if (cost <= CALL_LIMIT && (result !== true || cost * times <= OBJECT_BUDGET)) continue;
    if (!judgeValue(node.schema, value, options).every(({ message }) => /cost (limit|budget)/.test(message))) continue;
    if (cost > CALL_LIMIT) return { limit: CALL_LIMIT, bytes: builder.bytes };
    return { limit: OBJECT_BUDGET, bytes: builder.bytes * Math.ceil(OBJECT_BUDGET / cost) };
  }
  return undefined;
}
