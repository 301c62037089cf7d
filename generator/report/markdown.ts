import type { Diagnostic } from "../common/diagnostic.ts";
import { truncate } from "../common/wording.ts";
import { markdownBlock, markdownCode, markdownText, visible, withoutCommands } from "./escape.ts";
import { fitting } from "./fitting.ts";
import { positionOf, sentenceWithHint } from "./parts.ts";
import type { Report } from "./report.ts";

/** GitHub refuses a comment of more than 65,536 characters. This leaves room for headings and a workflow's own words. */
const BUDGET = 60_000;
const LONGEST_SENTENCE = 2000;

function sentence(text: string): string {
  return markdownText(truncate(text, LONGEST_SENTENCE));
}

function row(diagnostic: Diagnostic): string {
  const place = positionOf(diagnostic);
  const finding = sentence(sentenceWithHint(diagnostic));
  return `| ${diagnostic.severity} | ${place && markdownCode(place)} | ${finding} | ${markdownCode(diagnostic.code)} |`;
}

/** The errors stand first, so that warnings are what a long table loses. */
function table(diagnostics: readonly Diagnostic[], budget: number): string {
  const rows = ["error", "warning"].flatMap((wanted) => diagnostics.filter(({ severity }) => severity === wanted));
  const body = fitting(rows.map(row).map(withoutCommands), budget, "\n");
  return `| Severity | Where | Finding | Code |\n| --- | --- | --- | --- |\n${body}`;
}

/** Escapes and fences lengthen a text by no fixed amount, so it is cut until it fits. */
function block(text: string, budget: number): string {
  const language = /^--- /m.test(text) ? "diff" : "";
  for (let length = budget; ; length = Math.floor(length * 0.9)) {
    const shown = withoutCommands(markdownBlock(truncate(text, length), language));
    if (shown.length > budget) continue;
    return text.length > length ? `${shown}\n\nThe rest is cut off; \`--format text\` has it all.` : shown;
  }
}

export function markdownReport({ diagnostics, summary = "", text, replaces }: Report, title: string): string {
  if (replaces?.markdown !== undefined) return `${withoutCommands(visible(replaces.markdown.trimEnd()))}\n`;
  const lead = withoutCommands(sentence(summary));
  const room = BUDGET - lead.length;
  const findings = diagnostics.length > 0 ? table(diagnostics, text ? room / 2 : room) : "No findings.";
  const parts = [`### ${title}`, lead, findings, text && block(text, room - findings.length)];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
