import { EXPRESSION_BUDGET } from "../../admission/crd/cost/estimate.ts";
import { stringifyJson } from "../../common/json.ts";
import { counted } from "../../common/wording.ts";
import { formatCost } from "../../lint/cost/expressions.ts";
import { formatShare } from "../../lint/cost/table.ts";
import { oneLine } from "../../report/escape.ts";
import { unappliedNote } from "../../workspace/named-crds.ts";
import type { EvalResult } from "./index.ts";

function resultLines({ file, name, field, value, error, because = [] }: EvalResult["results"][number]): string[] {
  const outcome = error === undefined ? stringifyJson(value) : `error: ${error}`;
  return [`${file}${name ? ` (${name})` : ""}: ${field}: ${outcome}`, ...because.map((line) => `  ${line}`)];
}

export function evalText({ estimate, results, counts, unappliedConfig }: EvalResult): string {
  if (!estimate) return "";
  const lines = [
    `type: ${estimate.type}`,
    `cost: ${formatCost(estimate.cost)} for one evaluation; in all, ${formatShare(estimate.total, EXPRESSION_BUDGET)}`,
    ...results.flatMap(resultLines),
    ...(counts.absent > 0 ? [`${counted(counts.absent, "manifest has", "manifests have")} nothing at that path`] : []),
    ...(counts.skipped > 0 ? [`${counted(counts.skipped, "manifest")} of another kind skipped`] : []),
    ...(unappliedConfig ? [unappliedNote(unappliedConfig)] : []),
  ];
  return lines.map(oneLine).join("\n");
}
