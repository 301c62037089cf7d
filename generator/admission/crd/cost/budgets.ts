import type { Kubernetes } from "../../../kube/versions.ts";
import { forbidden } from "../../causes.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import type { CrdCause } from "../../types.ts";
import { type CostedExpression, costOf, EXPRESSION_BUDGET, SCHEMA_BUDGET, saturated } from "./estimate.ts";

/** The server names the dearest few expressions, of those that take at least a hundredth of the schema's budget. */
const MAX_NAMED = 4;
const LEAST_NAMED = 1_000_000n;

/** Go's `%.Nf`, which rounds an exact half to the even digit where JavaScript rounds it up. */
function fixed(value: number, digits: number): string {
  const exact = value.toFixed(60);
  const kept = exact.slice(0, exact.indexOf(".") + 1 + digits);
  return /[02468]$/.test(kept) && /^50*$/.test(exact.slice(kept.length)) ? kept : value.toFixed(digits);
}

function overBudget(subject: string, cost: bigint, budget: bigint): string {
  const ratio = Number(cost) / Number(budget);
  const factor = ratio > 100 ? "more than 100" : fixed(ratio, ratio < 1.5 ? 6 : 1);
  return `${subject} exceeds budget by factor of ${factor}x (try simplifying the rule, or adding maxItems, maxProperties, and maxLength where arrays, maps, and strings are declared)`;
}

/** Holds a schema's expressions to its budget and, unless the very same schema is installed, each to its own. */
export function checkBudgets(
  expressions: readonly CostedExpression[],
  root: FieldPointer,
  kubernetes: Kubernetes,
  isInstalled: boolean,
): CrdCause[] {
  const costs = expressions.map((expression) => ({ expression, cost: costOf(expression, kubernetes) }));
  const causes = costs
    .filter(({ cost }) => cost > EXPRESSION_BUDGET && !isInstalled)
    .map(
      ({ expression, cost }): CrdCause => ({
        ...forbidden(expression.pointer, overBudget(`estimated ${expression.which} cost`, cost, EXPRESSION_BUDGET)),
        code: "rule-cost",
      }),
    );
  const total = saturated(costs.reduce((sum, { cost }) => sum + cost, 0n));
  if (total <= SCHEMA_BUDGET) return causes;
  const dearest = costs.filter(({ cost }) => cost >= LEAST_NAMED).sort((a, b) => Number(b.cost - a.cost));
  const subject = "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema";
  const contributors = dearest.slice(0, MAX_NAMED).map(
    ({ expression }): CrdCause => ({
      ...forbidden(
        expression.pointer,
        "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema",
      ),
      code: "schema-cost",
    }),
  );
  const sum: CrdCause = { ...forbidden(root, overBudget(subject, total, SCHEMA_BUDGET)), code: "schema-cost" };
  return [...causes, ...contributors, sum];
}
