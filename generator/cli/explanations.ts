import { counted } from "../common/wording.ts";
import type { Explanation } from "../placement/explain/explain.ts";
import type { Verdict } from "../placement/explain/verdicts.ts";
import { oneLine } from "../report/escape.ts";

/** A heading for each workload, then the hosts that fit, then a line for each reason against the others. */
function tableLines({ workload, hosts }: Explanation): string[] {
  return [
    workload,
    ...hosts.filter(({ fits }) => fits).map(({ kind, name }) => `  yes  ${kind} ${name}`),
    ...refusalLines(hosts),
  ];
}

function refusalLines(hosts: readonly Verdict[]): string[] {
  return hosts.flatMap(({ kind, name, reasons, count = 1 }) => {
    const subject = count > 1 ? `${counted(count, kind)}, such as ${name}` : `${kind} ${name}`;
    return reasons.map(({ cause, message }) => `  no   ${subject}: ${cause}: ${message}`);
  });
}

/** One line for a workload that has a host, and the reasons for one that has none. */
function summaryLines({ workload, hosts }: Explanation): string[] {
  const fitting = hosts
    .filter(({ fits }) => fits)
    .map(({ kind, count = 1, examples = [] }) => {
      const names = count > examples.length ? [...examples, "…"] : examples;
      return `${counted(count, kind)} (${names.join(", ")})`;
    });
  return fitting.length > 0 ? [`${workload}: ${fitting.join(", ")}`] : [`${workload}: no host`, ...refusalLines(hosts)];
}

export function explanationsText(explanations: readonly Explanation[], isSummary: boolean): string {
  return explanations
    .flatMap(isSummary ? summaryLines : tableLines)
    .map(oneLine)
    .join("\n");
}
