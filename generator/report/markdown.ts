import type { Diagnostic } from "../common/diagnostic.ts";
import { markdownBlock, markdownCode, markdownText } from "./escape.ts";
import { positionOf, sentenceWithHint } from "./parts.ts";
import type { Report } from "./report.ts";

function row(diagnostic: Diagnostic): string {
  const place = positionOf(diagnostic);
  const finding = markdownText(sentenceWithHint(diagnostic));
  return `| ${diagnostic.severity} | ${place && markdownCode(place)} | ${finding} | ${markdownCode(diagnostic.code)} |`;
}

export function markdownReport({ diagnostics, summary, text, replaces }: Report, title: string): string {
  if (replaces?.markdown !== undefined) return `${replaces.markdown.trimEnd()}\n`;
  const table = ["| Severity | Where | Finding | Code |", "| --- | --- | --- | --- |", ...diagnostics.map(row)];
  const parts = [
    `### ${title}`,
    summary && markdownText(summary),
    diagnostics.length > 0 ? table.join("\n") : "No findings.",
    text && markdownBlock(text, /^--- /m.test(text) ? "diff" : ""),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
