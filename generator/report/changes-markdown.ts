import type { Diagnostic } from "../common/diagnostic.ts";
import { counted } from "../common/wording.ts";
import type { LocatedChange } from "../diff/types.ts";
import { clipped, placeName, type Row, rowsOf, summaryOf, witnessText } from "./changes.ts";
import { markdownBlock, markdownCode, markdownText } from "./escape.ts";
import { positionOf, sentenceWithHint } from "./parts.ts";

/** GitHub refuses a comment of more than 65,536 characters. */
const BUDGETS = { breaking: 18_000, witnesses: 16_000, unknown: 10_000, warnings: 4000, compatible: 14_000 };

/** As many parts as fit, then a line that says how many did not. */
function fitting(parts: readonly string[], budget: number, separator: string): string {
  let size = 0;
  const kept = parts.filter((part) => {
    size += part.length + separator.length;
    return size <= budget;
  });
  const rest = parts.length - kept.length;
  return kept.join(separator) + (rest > 0 ? `\n\nAnd ${rest} more; \`--format json\` has them all.` : "");
}

function cells(row: Row): string[] {
  const versions = row.versions.length > 0 ? ` ${markdownText(row.versions.join(", "))}` : "";
  return [markdownCode(row.crd) + versions, placeName(row) && markdownCode(row.path), markdownText(row.message)];
}

function table(rows: readonly Row[], budget: number, isNumbered = false): string {
  const line = (texts: readonly string[]): string => `| ${texts.join(" | ")} |`;
  const titles = [...(isNumbered ? ["No."] : []), "CRD", "Field", "Change"];
  const body = rows.map((row, index) => line([...(isNumbered ? [String(index + 1)] : []), ...cells(row)]));
  return [line(titles), line(titles.map(() => "---")), fitting(body, budget, "\n")].join("\n");
}

function folded(title: string, content: string): string {
  return `<details><summary>${title}</summary>\n\n${content}\n\n</details>`;
}

function witnesses(rows: readonly Row[]): string[] {
  const parts = rows.flatMap((row, index) =>
    row.witness
      ? `**${index + 1}.** ${markdownText(clipped(row.refusal ?? ""))}\n\n${markdownBlock(witnessText(row), "yaml")}`
      : [],
  );
  return parts.length > 0
    ? [folded("Objects that were accepted and are now refused", fitting(parts, BUDGETS.witnesses, "\n\n"))]
    : [];
}

function warningLine(diagnostic: Diagnostic): string {
  return `- ${[positionOf(diagnostic) && markdownCode(positionOf(diagnostic)), markdownText(sentenceWithHint(diagnostic))].join(" ").trim()}`;
}

/** A comment for a pull request: the verdict first, then what needs a look, with the rest folded away. */
export function changesMarkdown(changes: readonly LocatedChange[], diagnostics: readonly Diagnostic[]): string {
  const [breaking, unknown, compatible] = [
    rowsOf(changes, "breaking"),
    rowsOf(changes, "unknown"),
    rowsOf(changes, "compatible"),
  ];
  const parts = [`### crdsmith diff: ${summaryOf(changes)}`];
  if (breaking.length > 0) parts.push("#### Breaking", table(breaking, BUDGETS.breaking, true), ...witnesses(breaking));
  if (unknown.length > 0) parts.push("#### Unknown: check these by hand", table(unknown, BUDGETS.unknown));
  if (diagnostics.length > 0)
    parts.push("#### Warnings", fitting(diagnostics.map(warningLine), BUDGETS.warnings, "\n"));
  if (compatible.length > 0) {
    const listed = table(compatible, BUDGETS.compatible);
    const isAtAGlance = parts.length === 1 && compatible.length <= 10;
    parts.push(
      isAtAGlance ? `#### Compatible\n\n${listed}` : folded(counted(compatible.length, "compatible change"), listed),
    );
  }
  return parts.join("\n\n");
}
