import type { Colors } from "picocolors/types.js";
import type { Diagnostic } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { oneLine, visible, withoutCommands } from "./escape.ts";
import { positionOf, sentenceWithObject } from "./parts.ts";
import type { Report } from "./report.ts";

/** Of a longer line, such as a 1,000-character rule, this much around the caret is shown. */
const EXCERPT_WIDTH = 110;
const REPEATS_NAMED = 3;

function lineWithCaret(label: string, text: string, offset: number, colors: Colors): string[] {
  const from = Math.max(0, Math.min(offset - EXCERPT_WIDTH / 2, text.length - EXCERPT_WIDTH));
  const show = (start: number, end: number): string => visible(text.slice(start, end)).replaceAll("\t", "→");
  const lead = (from > 0 ? "…" : "") + show(from, offset);
  const tail = show(offset, from + EXCERPT_WIDTH) + (text.length > from + EXCERPT_WIDTH ? "…" : "");
  return [
    `${colors.dim(`  ${label} |`)} ${lead}${tail}`,
    `${colors.dim(`  ${" ".repeat(label.length)} |`)} ${" ".repeat([...lead].length)}${colors.red("^")}`,
  ];
}

function excerpt({ sourceLine, line, column = 1, brief }: Diagnostic, colors: Colors): string[] {
  if (brief?.excerpt)
    return lineWithCaret("", brief.excerpt.text.replace(/[\r\n]/g, " "), brief.excerpt.offset, colors);
  return sourceLine && line !== undefined ? lineWithCaret(String(line), sourceLine, column - 1, colors) : [];
}

export function diagnosticText(diagnostic: Diagnostic, colors: Colors): string {
  const { severity, code, hint, brief } = diagnostic;
  const place = oneLine(positionOf(diagnostic));
  const label = (severity === "error" ? colors.red : colors.yellow)(severity);
  const sentence = sentenceWithObject(
    brief?.message ? { ...diagnostic, field: "", message: brief.message } : diagnostic,
  );
  // Later lines are indented, so that none can pass for a report line of its own.
  const indent = (text: string): string => visible(text).replaceAll("\n", "\n    ");
  return [
    `${place && `${colors.bold(place)}: `}${label}: ${indent(sentence)} ${colors.dim(`[${code}]`)}`,
    ...excerpt(diagnostic, colors),
    ...(hint ? [`  ${colors.cyan("help:")} ${indent(hint)}`] : []),
  ].join("\n");
}

function foldedText([first, ...repeats]: Diagnostic[], colors: Colors): string {
  const text = diagnosticText(first as Diagnostic, colors);
  const placeOf = (one: Diagnostic): string =>
    oneLine(`${positionOf(one)}${one.field && !one.brief?.message ? ` (${one.field})` : ""}`);
  const places = [...new Set(repeats.map(placeOf))].filter((place) => place !== placeOf(first as Diagnostic));
  if (places.length === 0) return text;
  const rest = places.length > REPEATS_NAMED ? ", and the rest in --format json" : "";
  return `${text}\n  ${colors.cyan("also:")} ${places.length} more like it, at ${places.slice(0, REPEATS_NAMED).join(", ")}${rest}`;
}

function diagnosticsText(diagnostics: readonly Diagnostic[], colors: Colors): string[] {
  // What is implied must still be told if the diagnostic that implies it was silenced.
  const hasCause = diagnostics.some(({ severity, brief }) => severity === "error" && !brief?.isImplied);
  const shown = hasCause ? diagnostics.filter(({ brief }) => !brief?.isImplied) : diagnostics;
  const groups = groupBy(shown, (one) => (one.brief?.foldKey ? `${one.code} ${one.brief.foldKey}` : Symbol()));
  return Array.from(groups.values(), (group) => foldedText(group, colors));
}

export function textReport({ diagnostics, replaces, text = "", summary = "" }: Report, colors: Colors): string {
  const body =
    replaces?.text === undefined ? [visible(text), ...diagnosticsText(diagnostics, colors)] : [visible(replaces.text)];
  const parts = [...body, visible(summary)].flatMap((part) => (part ? [part.endsWith("\n") ? part : `${part}\n`] : []));
  return withoutCommands(parts.join(""));
}
