import { type Bounds, costOf, EXPRESSION_BUDGET } from "../admission/crd/cost/estimate.ts";
import { OBJECT_BUDGET } from "../admission/rules/run.ts";
import { CALL_LIMIT } from "../cel/plan.ts";
import type { Kubernetes } from "../kube/versions.ts";
import type { LintCheck } from "./check.ts";
import { findBounds, overrunWithin } from "./cost/bounds.ts";
import { driversOf } from "./cost/drivers.ts";
import { costOnce, expressionsOf, formatCost, type SiteExpression } from "./cost/expressions.ts";
import { costHint } from "./cost/hint.ts";

/** A size that the schema leaves open promises nothing, so it stays small. Estimates count a character four times. */
const DECLARED_SIZES: Bounds = ({ node }, keyword) =>
  BigInt(Math.ceil(Number(node[keyword] ?? 1) / (keyword === "maxLength" ? 4 : 1)));

/** An estimate can fall short of the real cost, by far for a map's keys. */
function isWorthMeasuring(expression: SiteExpression, kubernetes: Kubernetes): boolean {
  if (expression.which !== "rule" || costOf(expression, kubernetes) > EXPRESSION_BUDGET) return false;
  const margin = driversOf(expression, kubernetes).some(({ keyword }) => keyword === "maxProperties") ? 10 : 2;
  return (
    costOnce(expression, kubernetes, DECLARED_SIZES) > CALL_LIMIT / margin ||
    costOf(expression, kubernetes, DECLARED_SIZES) > OBJECT_BUDGET / margin
  );
}

export const runTimeCost: LintCheck = {
  code: "run-time-cost",
  run: ({ crd, rules, kubernetes }) =>
    rules
      .flatMap((site) => expressionsOf(site, kubernetes))
      .flatMap((expression) => {
        const overrun = isWorthMeasuring(expression, kubernetes) && overrunWithin(expression, [], kubernetes);
        if (!overrun) return [];
        return {
          message: `the rule installs, but valid objects within its bounds can exceed the run-time cost limit of ${formatCost(overrun.limit)}: one of about ${Math.ceil(overrun.bytes / 1000)} kB is refused for it`,
          path: expression.site.ruleAt,
          hint: costHint(crd.document, findBounds([expression], [expression], kubernetes), expression.site),
        };
      }),
};
