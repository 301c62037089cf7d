import { EXPRESSION_BUDGET, SCHEMA_BUDGET } from "../../admission/crd/cost/estimate.ts";
import { counted, truncate } from "../../common/wording.ts";
import { formatCost } from "./expressions.ts";
import type { VersionCost } from "./list.ts";

const RULES_SHOWN = 5;
const RULE_WIDTH = 70;

/** `2,500,000 of 10,000,000 (25%)` */
export function formatShare(cost: bigint, budget: bigint): string {
  return `${formatCost(cost)} of ${formatCost(budget)} (${percentage(cost, budget)})`;
}

function percentage(cost: bigint, budget: bigint): string {
  const percent = (100 * Number(cost)) / Number(budget);
  if (percent >= 1000) return ">999%";
  return percent > 0 && percent < 0.1 ? "<0.1%" : `${Number(percent.toFixed(1))}%`;
}

function versionLines({ crd, version, total, rules }: VersionCost): string[] {
  const rows = rules.slice(0, RULES_SHOWN).map(({ path, rule, cost, total: own }) => {
    const text = `${path}: ${truncate(rule.replace(/\s+/g, " ").trim(), RULE_WIDTH)}`;
    return [formatCost(own), percentage(own, EXPRESSION_BUDGET), formatCost(cost), text];
  });
  const table = [["total", "of budget", "once", "rule"], ...rows];
  const widthOf = (column: number): number => Math.max(...table.map((row) => row[column]?.length ?? 0));
  return [
    `${crd} ${version}: ${formatShare(total, SCHEMA_BUDGET)} in ${counted(rules.length, "rule")}`,
    ...table.map((row) => `  ${row.map((cell, column) => cell.padStart(column < 3 ? widthOf(column) : 0)).join("  ")}`),
  ];
}

/** Each version's share of its budget, with its dearest rules. */
export function costTable(versions: readonly VersionCost[]): string {
  return versions.length > 0 ? versions.flatMap(versionLines).join("\n") : "No rule has a cost.";
}
