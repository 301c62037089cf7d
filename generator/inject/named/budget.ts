import { EXPRESSION_BUDGET } from "../../admission/crd/cost/estimate.ts";
import { declare, MAX_REQUEST_BYTES } from "../../crd/cel-types.ts";
import { schemaAt } from "../../crd/path.ts";
import { structuralOf } from "../../crd/structural.ts";
import type { Subject } from "./kind.ts";

/** What one evaluation of a rule on a node may cost, given how often the server reckons that it can run. */
export function budgetAt({ root, path, schema }: Pick<Subject, "root" | "path" | "schema">): number {
  const bounds = path.flatMap((step, depth) => {
    const above = schemaAt(root, path.slice(0, depth));
    return step.kind === "property" ? [] : Number(step.kind === "items" ? above?.maxItems : above?.maxProperties);
  });
  const runs = bounds.reduce((product, bound) => product * bound, 1);
  if (!Number.isNaN(runs)) return Number(EXPRESSION_BUDGET) / runs;
  const smallest = declare(structuralOf(schema))?.minJsonSize ?? 2;
  return Number(EXPRESSION_BUDGET) / Math.floor(MAX_REQUEST_BYTES / (smallest + 1));
}
