import type { Colors } from "picocolors/types.js";
import type { Diagnostic } from "../common/diagnostic.ts";
import { oneLine, visible } from "./escape.ts";
import { positionOf, sentenceOf } from "./parts.ts";
import type { Report } from "./report.ts";

/** Of a longer line, such as a 1,000-character rule, this much around the caret is shown. */
const EXCERPT_WIDTH = 110;

function excerpt({ sourceLine, line, column = 1 }: Diagnostic, colors: Colors): string[] {
  if (!sourceLine || line === undefined) return [];
  const from = Math.max(0, Math.min(column - 1 - EXCERPT_WIDTH / 2, sourceLine.length - EXCERPT_WIDTH));
  const show = (start: number, end: number): string => visible(sourceLine.slice(start, end)).replaceAll("\t", "→");
  const lead = (from > 0 ? "…" : "") + show(from, column - 1);
  const tail = show(column - 1, from + EXCERPT_WIDTH) + (sourceLine.length > from + EXCERPT_WIDTH ? "…" : "");
  return [
    `${colors.dim(`  ${line} |`)} ${lead}${tail}`,
    `${colors.dim(`  ${" ".repeat(String(line).length)} |`)} ${" ".repeat([...lead].length)}${colors.red("^")}`,
  ];
}

export function diagnosticText(diagnostic: Diagnostic, colors: Colors): string {
  const { severity, code, hint } = diagnostic;
  const place = oneLine(positionOf(diagnostic));
  const label = (severity === "error" ? colors.red : colors.yellow)(severity);
  // Later lines are indented, so that none can pass for a report line of its own.
  const indent = (text: string): string => visible(text).replaceAll("\n", "\n    ");
  return [
    `${place && `${colors.bold(place)}: `}${label}: ${indent(sentenceOf(diagnostic))} ${colors.dim(`[${code}]`)}`,
    ...excerpt(diagnostic, colors),
    ...(hint ? [`  ${colors.cyan("help:")} ${indent(hint)}`] : []),
  ].join("\n");
}

export function textReport(report: Report, colors: Colors): string {
  const diagnostics = report.diagnostics.map((diagnostic) => diagnosticText(diagnostic, colors));
  const body = report.replaces?.text === undefined ? [report.text, ...diagnostics] : [report.replaces.text];
  return [...body, report.summary].flatMap((part) => (part ? [part.endsWith("\n") ? part : `${part}\n`] : [])).join("");
}
